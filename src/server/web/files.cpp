#include "server/web/files.hpp"

#include "server/web/assets.hpp"

namespace flockwire::server::web {

Reply reply_with(std::string_view type, std::string body, int status) {
  return {status, type, std::make_shared<const std::string>(std::move(body))};
}

Reply not_found() {
  return reply_with(plain_type, "not found\n", 404);
}

std::map<std::string, Reply> site_files(std::string_view index) {
  std::map<std::string, Reply> files;
  for (const auto& [name, content] : assets()) {
    if (name == index) files["/"] = reply_with("text/html; charset=utf-8", std::string(text_of(content)));
    if (name.ends_with(".html")) continue;
    const std::string_view type = name.ends_with(".css") ? "text/css; charset=utf-8" : "text/javascript; charset=utf-8";
    files['/' + std::string(name)] = reply_with(type, std::string(text_of(content)));
  }
  return files;
}

}  // namespace flockwire::server::web
