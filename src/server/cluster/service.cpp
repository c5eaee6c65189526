// The cluster as a service of `serve`. It starts before the gateways, which find it in the context.

#include "server/cluster/node.hpp"

namespace flockwire::server {
namespace {

class ClusterService final : public Service {
 public:
  ClusterService(Context& context, ServerControl& server) : context_(context), server_(server) {}

  void read(Config& config) override { pending_ = cluster::read_settings(config); }

  Result<> check_files() const override {
    if (pending_.urls.empty()) return {};
    const auto agreed = load_files();
    return agreed ? Result<>{} : agreed.error();
  }

  Result<> start() override {
    settings_ = pending_;
    if (settings_.urls.empty()) return {};
    auto agreed = load_files();
    if (!agreed) return agreed.error();
    context_.cluster = &node_.emplace(context_, server_, settings_,
                                      cluster::Registry::Options{cluster::ServerId{random_number()}, settings_.replicas,
                                                                 agreed_file(), *std::move(agreed)});
    return {};
  }

  void reload(ReloadNotes& notes) override {
    if (pending_ != settings_) notes.deferred.emplace_back("[cluster]");
  }

  void enforce_bans() override {
    if (node_) node_->note_rules_changed();
  }

  void report(Report& report) const override {
    if (node_) node_->report(report);
  }

 private:
  std::filesystem::path agreed_file() const { return context_.server.state_dir / "cluster.txt"; }

  Result<cluster::Rules> load_files() const {
    if (const auto usable = cluster::nats::check_files(pending_); !usable)
      return Error{"[cluster]: " + usable.error().message};
    return cluster::load_agreed(agreed_file());
  }

  Context& context_;
  ServerControl& server_;
  cluster::Settings pending_;
  cluster::Settings settings_;
  std::optional<cluster::ClusterNode> node_;
};

}  // namespace

std::unique_ptr<Service> make_cluster_service(Context& context, ServerControl& server) {
  return std::make_unique<ClusterService>(context, server);
}

}  // namespace flockwire::server
