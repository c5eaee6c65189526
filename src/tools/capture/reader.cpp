#include "tools/capture/reader.hpp"

#include "tools/capture/udp_extractor.hpp"

#include <fmt/core.h>

namespace flockwire::capture {

struct Reader::State {
  void end(std::string reason) {
    source.reset();
    if (!input->trouble().empty()) reason = input->trouble();
    if (!reason.empty())
      early_end = fmt::format("the capture is cut short or damaged after packet {} ({})", frames, reason);
  }

  std::unique_ptr<InputStream> input;
  std::unique_ptr<FrameSource> source;
  UdpExtractor extractor;
  std::uint64_t frames = 0;
  std::string early_end;
};

Result<Reader> Reader::open(const std::string& path) {
  auto input = InputStream::open(path);
  if (!input) return input.error();
  const std::string name = path == "-" ? "standard input" : path;
  const auto first_byte = (*input)->peek();
  if (!first_byte) {
    const std::string& trouble = (*input)->trouble();
    return Error{trouble.empty() ? name + " is empty" : fmt::format("cannot read {}: {}", name, trouble)};
  }
  auto source = *first_byte == 0x0a ? open_pcapng(**input) : open_pcap(**input);
  if (!source) return Error{fmt::format("{} is not a pcap or pcapng capture: {}", name, source.error().message)};
  return Reader(std::make_unique<State>(State{std::move(*input), std::move(*source)}));
}

Reader::Reader(std::unique_ptr<State> state) : state_(std::move(state)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

std::optional<Datagram> Reader::next() {
  while (state_->source) {
    const auto frame = state_->source->next();
    if (!frame || !*frame) {
      state_->end(frame ? "" : frame.error().message);
      break;
    }
    ++state_->frames;
    if (auto datagram = state_->extractor.extract(**frame)) {
      datagram->frame = state_->frames;
      return datagram;
    }
  }
  return std::nullopt;
}

std::vector<std::string> Reader::warnings() const {
  std::vector<std::string> lines = state_->extractor.warnings();
  if (!state_->early_end.empty()) lines.push_back(state_->early_end);
  return lines;
}

std::optional<double> Reader::progress() const {
  return state_->input->progress();
}

}  // namespace flockwire::capture
