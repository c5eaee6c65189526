// Only http_server.cpp includes this, because Beast is slow to compile.
#pragma once

#include "server/web/http_connection.hpp"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace flockwire::server::web {

/// Carries a Conversation: it reads a message, and writes the answer before it reads the next.
class WebSocket final : public Connection, public std::enable_shared_from_this<WebSocket> {
 public:
  WebSocket(HttpShared& shared, beast::tcp_stream stream, const Client& client, Conversation conversation)
      : Connection(shared), socket_(std::move(stream)), client_(client), conversation_(std::move(conversation)) {}

  void accept(const http::request<http::empty_body>& upgrade) {
    beast::error_code ignored;
    stream().socket().set_option(Tcp::no_delay(true), ignored);
    stream().expires_after(shared().options.limits.idle_time);
    socket_.read_message_max(shared().options.limits.message_bytes);
    // Beast answers pings by itself, inside a read.
    socket_.control_callback([this](beast::websocket::frame_type /*kind*/, beast::string_view /*payload*/) {
      if (!shared().allows(client_.address)) close();
    });
    socket_.async_accept(upgrade, [self = shared_from_this()](beast::error_code error) { self->read(error, 0); });
  }

 private:
  beast::tcp_stream& stream() override { return socket_.next_layer(); }

  void read(beast::error_code error, std::size_t /*written*/) {
    if (error) return;
    note_progress();
    buffer_.clear();
    stream().expires_after(shared().options.limits.conversation_pause);
    socket_.async_read(buffer_, std::bind_front(&WebSocket::on_message, shared_from_this()));
  }

  void on_message(beast::error_code error, std::size_t /*bytes*/) {
    if (error || !shared().allows(client_.address)) return;
    const SocketMessage message{beast::buffers_to_string(buffer_.data()), SteadyClock::now() - answered_at_};
    call_handler([this, message] { return conversation_(message); }, std::optional<std::string>(),
                 std::bind_front(&WebSocket::write, shared_from_this()));
  }

  void write(std::optional<std::string> answer) {
    if (!answer) return;
    note_progress();
    answer_ = *std::move(answer);
    answered_at_ = SteadyClock::now();
    stream().expires_after(shared().options.limits.idle_time);
    socket_.async_write(net::buffer(answer_), std::bind_front(&WebSocket::read, shared_from_this()));
  }

  /// Without compression, which messages of a few bytes have no use for.
  beast::websocket::stream<beast::tcp_stream, false> socket_;
  Client client_;
  Conversation conversation_;
  beast::flat_buffer buffer_;
  std::string answer_;
  SteadyClock::time_point answered_at_ = SteadyClock::now();
};

}  // namespace flockwire::server::web
