#include "server/cluster/nats.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "server/cluster/credentials.hpp"

#include <flockwire/io/event_loop.hpp>

#include <fmt/core.h>
#include <nats/nats.h>
#include <openssl/crypto.h>

#include <cstring>

namespace flockwire::server::cluster::nats {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds connect_patience{2000};
constexpr milliseconds write_patience{1000};
constexpr milliseconds store_patience{2000};
constexpr std::size_t most_changes_at_once = 5000;
constexpr std::int64_t max_expiring_entries = 500'000;
constexpr std::size_t max_credentials_bytes = 1 << 20;

template <class Handle>
using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

template <class Handle>
Handle* as(const std::shared_ptr<void>& handle) {
  return static_cast<Handle*>(handle.get());
}

/// The client's own words for this thread's last failure, without the place in its source that they start with.
Error nats_error(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* words = nats_GetLastError(&last);
  std::string_view text = words != nullptr && last == status ? words : natsStatus_GetText(status);
  if (const std::size_t end = text.find("): "); text.starts_with('(') && end != std::string_view::npos)
    text.remove_prefix(end + 3);
  return {std::string(trim(text))};
}

Result<> check(natsStatus status) {
  return status == NATS_OK ? Result<>{} : nats_error(status);
}

Result<> load_files(natsOptions* options, const Settings& settings) {
  const auto about = [](const std::filesystem::path& file, natsStatus status) -> Result<> {
    if (status == NATS_OK) return {};
    return Error{fmt::format("cannot use {}: {}", file.string(), nats_error(status).message)};
  };
  // The client would call a missing file a fault of TLS.
  for (const auto* file : {&settings.ca_file, &settings.cert_file, &settings.key_file}) {
    if (file->empty()) continue;
    if (const auto text = read_text_file(*file, max_credentials_bytes); !text) return text.error();
  }
  Result<> loaded;
  if (const auto& file = settings.ca_file; !file.empty())
    loaded = about(file, natsOptions_LoadCATrustedCertificates(options, file.string().c_str()));
  if (const auto& file = settings.cert_file; loaded && !file.empty())
    loaded = about(
        file, natsOptions_LoadCertificatesChain(options, file.string().c_str(), settings.key_file.string().c_str()));
  return loaded;
}

/// The client asks for them only while it connects, and `credentials` must live until then.
Result<> load_credentials(natsOptions* options, const std::filesystem::path& file, Credentials& credentials) {
  if (file.empty()) return {};
  const auto text = read_text_file(file, max_credentials_bytes);
  if (!text) return text.error();
  const auto parsed = Credentials::parse(*text);
  if (!parsed) return Error{fmt::format("cannot use {}: {}", file.string(), parsed.error().message)};
  credentials = *parsed;
  const natsUserJWTHandler give_jwt = [](char** jwt, char** /*error*/, void* closure) {
    *jwt = strdup(static_cast<Credentials*>(closure)->jwt.c_str());
    return *jwt != nullptr ? NATS_OK : NATS_NO_MEMORY;
  };
  const natsSignatureHandler sign = [](char** /*error*/, unsigned char** signature, int* size, const char* nonce,
                                       void* closure) {
    return nats_Sign(static_cast<Credentials*>(closure)->seed.c_str(), nonce, signature, size);
  };
  return check(natsOptions_SetUserCredentialsCallbacks(options, give_jwt, &credentials, sign, &credentials));
}

Result<Owner<natsOptions>> make_options(const Settings& settings, Credentials& credentials) {
  // The client's threads can outlast main(), so OpenSSL must not be torn down under them when the process ends.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  natsOptions* made = nullptr;
  if (const auto created = check(natsOptions_Create(&made)); !created) return created.error();
  Owner<natsOptions> options(made, natsOptions_Destroy);
  if (const auto loaded = load_files(made, settings); !loaded) return loaded.error();
  if (const auto loaded = load_credentials(made, settings.credentials_file, credentials); !loaded)
    return loaded.error();
  return options;
}

void deliver(natsConnection* /*connection*/, natsSubscription* /*subscription*/, natsMsg* message, void* listener) {
  const Owner<natsMsg> owner(message, natsMsg_Destroy);
  const char* reply_to = natsMsg_GetReply(message);
  static_cast<Listener*>(listener)->on_message(
      natsMsg_GetSubject(message), reply_to != nullptr ? reply_to : "",
      bytes_of(std::string_view(natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message)))));
}

Entry take_entry(kvEntry* entry) {
  const Owner<kvEntry> owner(entry, kvEntry_Destroy);
  Entry taken{.key = kvEntry_Key(entry), .revision = kvEntry_Revision(entry)};
  if (kvEntry_Operation(entry) == kvOp_Put && kvEntry_ValueLen(entry) > 0)
    taken.value.assign(static_cast<const char*>(kvEntry_Value(entry)),
                       static_cast<std::size_t>(kvEntry_ValueLen(entry)));
  return taken;
}

/// Releases of the client differ in the unit of a bucket's lifetime, but not in that of its stream's.
natsStatus set_lifetime(jsCtx* context, const Bucket::Options& options) {
  jsStreamInfo* found = nullptr;
  const natsStatus status = js_GetStreamInfo(&found, context, ("KV_" + options.name).c_str(), nullptr, nullptr);
  if (status != NATS_OK) return status;
  const Owner<jsStreamInfo> info(found, jsStreamInfo_Destroy);
  info->Config->MaxAge = options.lifetime.count();
  info->Config->MaxMsgs = max_expiring_entries;
  info->Config->Discard = js_DiscardOld;
  return js_UpdateStream(nullptr, context, info->Config, nullptr, nullptr);
}

}  // namespace

Result<> check_files(const Settings& settings) {
  Credentials credentials;
  const auto options = make_options(settings, credentials);
  return options ? Result<>{} : options.error();
}

Result<std::shared_ptr<Connection>> Connection::open(const NatsUrl& url, const Settings& settings,
                                                     const std::string& client_name) {
  Credentials credentials;
  const auto owner = make_options(settings, credentials);
  if (!owner) return owner.error();
  natsOptions* options = owner->get();
  // Without a handler, the client writes its complaints to standard error itself.
  const natsErrHandler keep_quiet = [](natsConnection*, natsSubscription*, natsStatus, void*) {};
  const bool uses_tls = url.tls || !settings.ca_file.empty() || !settings.cert_file.empty();
  const char* user = url.user.empty() ? nullptr : url.user.c_str();
  for (const natsStatus status :
       {natsOptions_SetURL(options, url.address.c_str()), natsOptions_SetName(options, client_name.c_str()),
        natsOptions_SetSecure(options, uses_tls),
        url.password ? natsOptions_SetUserInfo(options, user, url.password->c_str())
                     : natsOptions_SetToken(options, user),
        natsOptions_SetTimeout(options, connect_patience.count()),
        natsOptions_SetWriteDeadline(options, write_patience.count()), natsOptions_SetAllowReconnect(options, false),
        natsOptions_SetNoEcho(options, true), natsOptions_SetSendAsap(options, true),
        natsOptions_UseGlobalMessageDelivery(options, true),
        natsOptions_SetErrorHandler(options, keep_quiet, nullptr)}) {
    if (status != NATS_OK) return nats_error(status);
  }
  natsConnection* opened = nullptr;
  if (const auto connected = check(natsConnection_Connect(&opened, options)); !connected) return connected.error();
  auto connection = std::make_shared<Connection>();
  connection->handle_.reset(opened, natsConnection_Destroy);
  return connection;
}

Result<> Connection::publish(const std::string& subject, ByteView bytes) {
  return check(natsConnection_Publish(as<natsConnection>(handle_), subject.c_str(), bytes.data(),
                                      static_cast<int>(bytes.size())));
}

Result<Subscription> Connection::subscribe(const std::string& subject, Listener& listener) {
  natsSubscription* made = nullptr;
  const natsStatus status =
      natsConnection_Subscribe(&made, as<natsConnection>(handle_), subject.c_str(), deliver, &listener);
  if (status != NATS_OK) return nats_error(status);
  return Subscription(made, natsSubscription_Destroy);
}

Result<std::optional<std::string>> Connection::request(const std::string& subject, std::string_view text,
                                                       Duration patience) {
  natsMsg* reply = nullptr;
  const natsStatus status = natsConnection_Request(&reply, as<natsConnection>(handle_), subject.c_str(), text.data(),
                                                   static_cast<int>(text.size()), patience / milliseconds{1});
  if (status == NATS_NO_RESPONDERS || status == NATS_TIMEOUT) return std::optional<std::string>();
  if (status != NATS_OK) return nats_error(status);
  const Owner<natsMsg> owner(reply, natsMsg_Destroy);
  return std::optional(std::string(natsMsg_GetData(reply), static_cast<std::size_t>(natsMsg_GetDataLength(reply))));
}

Result<Duration> Connection::ping(Duration patience) {
  const Time began = io::now();
  const natsStatus status = natsConnection_FlushTimeout(as<natsConnection>(handle_), patience / milliseconds{1});
  if (status == NATS_TIMEOUT) return Error{fmt::format("it has not answered for {} s", to_seconds(patience))};
  if (status != NATS_OK) return nats_error(status);
  return io::now() - began;
}

std::string Connection::complaint() {
  const char* text = nullptr;
  // The text itself may be changing on the client's thread, so only the status is used.
  const natsStatus status = natsConnection_GetLastError(as<natsConnection>(handle_), &text);
  return status == NATS_NOT_PERMITTED ? "the user is not permitted all the subjects that the cluster needs" : "";
}

void Connection::close() {
  natsConnection_Close(as<natsConnection>(handle_));
}

Result<Bucket> Bucket::open(const std::shared_ptr<Connection>& connection, const Options& options) {
  Bucket bucket;
  bucket.connection_ = connection;
  jsOptions patience;
  jsOptions_Init(&patience);
  patience.Wait = store_patience.count();
  jsCtx* context = nullptr;
  natsStatus status = natsConnection_JetStream(&context, as<natsConnection>(connection->handle_), &patience);
  if (status != NATS_OK) return nats_error(status);
  bucket.context_.reset(context, jsCtx_Destroy);

  kvStore* store = nullptr;
  status = js_KeyValue(&store, context, options.name.c_str());
  if (status == NATS_NO_RESPONDERS) return Error{"NATS runs without JetStream; start it with -js"};
  if (status == NATS_NOT_FOUND) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = options.name.c_str();
    config.StorageType = options.on_disk ? js_FileStorage : js_MemoryStorage;
    config.Replicas = options.replicas;
    status = js_CreateKeyValue(&store, context, &config);
    if (status == NATS_OK && options.lifetime > Duration{}) status = set_lifetime(context, options);
  }
  if (store != nullptr) bucket.store_.reset(store, kvStore_Destroy);
  if (status != NATS_OK) return nats_error(status);
  return bucket;
}

Result<std::optional<Entry>> Bucket::get(const std::string& key) {
  kvEntry* entry = nullptr;
  const natsStatus status = kvStore_Get(&entry, as<kvStore>(store_), key.c_str());
  if (status == NATS_NOT_FOUND) return std::optional<Entry>();
  if (status != NATS_OK) return nats_error(status);
  return std::optional(take_entry(entry));
}

Result<std::optional<std::uint64_t>> Bucket::replace(const Entry& entry) {
  std::uint64_t revision = 0;
  const auto size = static_cast<int>(entry.value.size());
  auto* store = as<kvStore>(store_);
  const natsStatus status =
      entry.revision == 0
          ? kvStore_Create(&revision, store, entry.key.c_str(), entry.value.data(), size)
          : kvStore_Update(&revision, store, entry.key.c_str(), entry.value.data(), size, entry.revision);
  if (status == NATS_OK) return std::optional(revision);
  // The client has no status of its own for a wrong revision, so the key is looked at.
  const Error error = nats_error(status);
  const auto current = get(entry.key);
  if (current && (*current ? (*current)->revision : 0) != entry.revision) return std::optional<std::uint64_t>();
  return error;
}

Result<Bucket::Changes> Bucket::take_changes() {
  if (!watcher_) {
    kvWatcher* made = nullptr;
    if (const auto watching = check(kvStore_WatchAll(&made, as<kvStore>(store_), nullptr)); !watching)
      return watching.error();
    watcher_.reset(made, kvWatcher_Destroy);
  }
  Changes changes;
  while (changes.entries.size() < most_changes_at_once) {
    kvEntry* entry = nullptr;
    constexpr milliseconds shortest_wait{1};
    const natsStatus status = kvWatcher_Next(&entry, as<kvWatcher>(watcher_), shortest_wait.count());
    if (status == NATS_TIMEOUT) break;
    if (status != NATS_OK) return nats_error(status);
    if (entry != nullptr) changes.entries.push_back(take_entry(entry));
    has_all_ = has_all_ || entry == nullptr;
  }
  changes.is_complete = has_all_;
  return changes;
}

}  // namespace flockwire::server::cluster::nats
