#include "check.h"

#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/builder.hpp>
#include <flockwire/schema/description.hpp>
#include <flockwire/schema/diff.hpp>
#include <flockwire/schema/dispatcher.hpp>
#include <flockwire/schema/generated.hpp>
#include <flockwire/schema/list.hpp>
#include <flockwire/schema/plain.hpp>
#include <flockwire/schema/reader.hpp>
#include <flockwire/schema/template.hpp>
#include <flockwire/schema/values.hpp>
#include <polite.hpp>

using namespace flockwire;

int main() {
  polite::Hello hello;
  hello.where.metres = 2.5;
  hello.where.floor = 3;
  Bytes body(100);
  body.resize(*schema::encode(hello, body));
  CHECK(body == Bytes{0, 0, 0, 0, 0, 0, 4, 0x40, 3});

  const schema::Template messages = *schema::Template::parse(polite::Messages::dictionary().canonical_text());
  const schema::Message& message = *messages.find("Hello");
  CHECK(message.frequency == schema::Frequency::high && message.blocks[0].variables[1].type == schema::Type::u8);
  CHECK(*schema::Builder(message).add("Where").set("Metres", 2.5).set("Floor", 3).build() == body);
  schema::Reader reader;
  CHECK(reader.read(message, body).ok() && reader.get<int>("Where", "Floor") == 3);
  CHECK(schema::diff(messages, polite::Messages::dictionary()).verdict == schema::Verdict::same);

  double metres = 0;
  schema::Dispatcher<> dispatcher;
  dispatcher.on<polite::Hello>([&](const polite::Hello& received) { metres = received.where.metres; });
  CHECK(*dispatcher.dispatch(message.wire_id, body) && metres == 2.5);
  CHECK(schema::without_nul(schema::with_nul("text")) == "text");
}
