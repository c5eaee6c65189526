#pragma once

#include "server/service.hpp"
#include "server/web/documents.hpp"
#include "server/web/http_server.hpp"
#include "server/web/loop_cache.hpp"

namespace flockwire::server::web {

/// The routes. Made and destroyed on the loop's thread; answer() is for web threads.
class Site {
 public:
  Site(Context& context, PageSettings page);

  Reply answer(const Request& request);

 private:
  struct Members {
    SubnetSet known;
    SubnetSet banned;
  };

  /// Nothing if that client may see who is flying.
  std::optional<Reply> refuse(const Request& request);
  Reply answer_link(std::string_view key);
  Reply answer_close_view();

  PageSettings page_;
  std::map<std::string, Reply> files_;
  LinkHistory history_;
  io::Timer history_timer_;
  LoopCache<EntityCopies, std::string> entities_;
  /// It holds nothing unless the server is private.
  LoopCache<std::optional<Members>, std::optional<Members>> members_;
  LoopCache<Report, Report> totals_;
  LoopCache<Report, Report> detailed_;
  std::mutex close_view_mutex_;
  CloseView close_view_;
};

}  // namespace flockwire::server::web
