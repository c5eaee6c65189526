// A client joins a region on loopback, says hello, hears its echo and logs out.

#include <flockwire/core/printable.hpp>
#include <flockwire/io/node_runner.hpp>
#include <flockwire/lludp/host.hpp>
#include <sl.hpp>

#include <iostream>

using namespace flockwire;
using lludp::Delivery;

int main() {
  io::EventLoop loop;
  // In Second Life, these come from the HTTP login.
  const lludp::Credentials login{.circuit_code = 42, .session_id = {{1}}, .agent_id = {{2}}};
  const auto report = [](const Result<lludp::MessageId>& sent) {
    if (!sent) std::cerr << sent.error().message << '\n';
  };

  lludp::HostEvents server_events;
  server_events.admit = [&](const Endpoint&, const lludp::Credentials& offered) {
    return offered == login ? lludp::Admission::untrusted : lludp::Admission::refused;
  };
  const auto server =
      *lludp::Host::create(sl::Messages::dictionary(), {.region = {{.name = "Sandbox"}}}, server_events);
  server->on<sl::ChatFromViewer>([&](const Endpoint& from, const sl::ChatFromViewer& chat) {
    sl::ChatFromSimulator echo;
    echo.chat_data.from_name = schema::with_nul("Sandbox");
    echo.chat_data.message = chat.chat_data.message;
    report(server->send(from, echo, Delivery::reliable));
  });

  std::unique_ptr<lludp::Host> client;
  lludp::HostEvents client_events;
  client_events.joined = [&](const Endpoint& region, const lludp::Region&) {
    const sl::ChatFromViewer chat{{login.agent_id, login.session_id}, {.message = schema::with_nul("hello")}};
    report(client->send(region, chat, Delivery::reliable));
  };
  client_events.warning = [](const Endpoint&, std::string_view text) { std::cerr << text << '\n'; };
  client_events.closed = [&](const Endpoint&, lludp::CloseReason reason) {
    std::cout << to_string(reason) << '\n';
    loop.stop();
  };
  client = *lludp::Host::create(sl::Messages::dictionary(), {}, client_events);
  client->on<sl::ChatFromSimulator>([&](const Endpoint& region, const sl::ChatFromSimulator& chat) {
    std::cout << printable(schema::without_nul(chat.chat_data.from_name))
              << " says: " << printable(schema::without_nul(chat.chat_data.message)) << '\n';
    client->log_out(region);
  });

  const auto server_socket = *io::UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  const auto client_socket = *io::UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  if (!client->connect(server_socket->local(), login, io::now())) return 1;
  const io::NodeRunner server_runner(loop, *server_socket, *server);
  const io::NodeRunner client_runner(loop, *client_socket, *client);
  loop.run();
}
