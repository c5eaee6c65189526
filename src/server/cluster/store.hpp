#pragma once

#include "server/cluster/callsigns.hpp"
#include "server/cluster/nats.hpp"

namespace flockwire::server::cluster {

/// Where a server is asked whether it still holds a callsign. It answers since when, in Unix nanoseconds, or `no`.
std::string holder_subject(ServerId server);

/// The cluster's two buckets in JetStream, over one connection. Its calls block, and are for one thread.
///
/// `flockwire_callsigns` names each callsign's last holder. No server watches it, and none clears or
/// refreshes its entries: whoever wants a callsign asks the server that is named. So it costs nothing while pilots fly,
/// and a dead server holds nothing. `flockwire_rules` has the bans and invitations, and every server watches it.
class Store {
 public:
  struct Request {
    std::vector<Claim> claims;
    /// Each with the revision that it replaces.
    std::vector<nats::Entry> rules;
  };
  struct Reply {
    /// By the request's claims.
    std::vector<bool> granted;
    /// The request's rules that were stored, with their new revisions.
    std::vector<nats::Entry> stored;
    nats::Bucket::Changes changes;
    /// What is above was still done.
    std::optional<Error> failure;
  };

  Store(std::shared_ptr<nats::Connection> connection, ServerId self, int replicas)
      : connection_(std::move(connection)), self_(self), replicas_(replicas) {}

  Reply exchange(const Request& request);

 private:
  Result<> carry_out(const Request& request, Reply& reply);
  Result<> open();
  Result<bool> claim(const Claim& claim);
  Result<bool> must_yield(const Claim& claim, std::string_view entry);

  std::shared_ptr<nats::Connection> connection_;
  ServerId self_;
  int replicas_;
  std::optional<nats::Bucket> callsigns_;
  std::optional<nats::Bucket> rules_;
  /// Servers that did not answer, and until when they are not asked again.
  std::map<ServerId, Time> silent_;
};

}  // namespace flockwire::server::cluster
