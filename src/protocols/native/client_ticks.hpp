#pragma once

#include "protocols/native/client_entities.hpp"
#include "protocols/native/connection.hpp"
#include "protocols/native/predictor.hpp"
#include "protocols/native/tick_frames.hpp"

#include <deque>
#include <map>

namespace flockwire::native {

/// A client's two timelines. Its view lags the server's clock by enough for updates to arrive, and its ticks lead that
/// clock by enough for inputs to arrive.
struct ClientTicks : ClientEntities {
  explicit ClientTicks(const ClientOptions& options)
      : ClientEntities(options.messages, options.report_updates), predictor(options.step) {}

  View take_view(Time frame);
  Result<> set_input(const Payload& input);
  std::optional<Tick> take_tick(Time frame);
  Result<EntityId> predict_spawn(const world::Identity& identity, const Kinematics& state);

  bool on_ticks(ByteView body) override;
  std::optional<Kinematics> predicted_pose(const Entry& entry, Time frame) override;
  std::optional<Kinematics> seen_pose(Entry& entry, const View& view) override;
  const Payload* private_state(EntityId id) const override;

  std::optional<Connection> connection;
  CharacterPredictor predictor;

 private:
  void send_input(std::int64_t tick);
  void take_character(const ReportFrame& report);

  std::optional<View> view_;
  Time viewed_at_{};

  std::unique_ptr<AdaptiveDelay> input_lead_;
  Payload input_;
  Bytes encoded_input_{0};
  InputsFrame unacknowledged_;
  /// How long before its tick each recent input was sent.
  std::map<std::int64_t, Duration> sent_ahead_;

  std::optional<std::int64_t> confirmed_tick_;
  /// As the server last reported them.
  Character truth_;
  std::optional<std::int64_t> teleported_us_;
};

}  // namespace flockwire::native
