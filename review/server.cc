// Any page in the reviewer's browser, and any user of the machine, can reach a loopback port. So a
// request must name a loopback host, which a rebound DNS name does not, and carry the token. A
// change must also come from this origin. No path is ever taken from a request.
#include "review/server.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/limits.h"
#include "review/page.h"

#include <random>
#include <thread>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/json/parse.hpp>

namespace tacit::review {

using namespace base;

namespace {

namespace http = boost::beast::http;
namespace json = boost::json;
using Tcp = boost::asio::ip::tcp;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

/// Enough for one decision on a hundred thousand lines.
constexpr size_t max_request_bytes = 16 * mebibyte;

std::string new_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// A comparison in constant time.
bool is_same_secret(std::string_view a, std::string_view b) {
  unsigned differences = a.size() == b.size() ? 0 : 1;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    differences |= static_cast<unsigned char>(a[i] ^ b[i]);
  }
  return differences == 0;
}

Response respond(http::status status, std::string_view type, std::string body) {
  Response response(status, 11, std::move(body));
  response.set(http::field::content_type, fmt::format("{}; charset=utf-8", type));
  response.set(http::field::cache_control, "no-store");
  response.set("X-Content-Type-Options", "nosniff");
  response.set("Content-Security-Policy", "frame-ancestors 'none'");
  response.set("Referrer-Policy", "same-origin");
  response.keep_alive(false);
  response.prepare_payload();
  return response;
}

Response refuse(http::status status, const std::string& why) {
  return respond(status, "text/plain", why);
}

class Server {
public:
  Server(Session& session, std::filesystem::path page_folder)
      : session_(session), page_folder_(std::move(page_folder)) {}

  [[nodiscard]] const std::string& token() const { return token_; }

  void talk(Tcp::socket socket) {
    boost::beast::flat_buffer buffer;
    boost::system::error_code error;
    http::request_parser<http::string_body> parser;
    parser.body_limit(max_request_bytes);
    http::read(socket, buffer, parser, error);
    if (!error) {
      http::write(socket, answer(parser.get()), error);
    }
  }

private:
  Response answer(const Request& request) {
    // The port may be another, at the far end of a tunnel.
    const std::string_view host = request[http::field::host];
    const std::string_view name = host.substr(0, host.find(':'));
    const bool is_get = request.method() == http::verb::get;
    if (name != "127.0.0.1" && name != "localhost") {
      return refuse(http::status::forbidden, "This page is only served to 127.0.0.1.");
    }
    if (is_get ? !is_same_secret(request.target(), "/?token=" + token_)
               : !is_same_secret(request["X-Tacit-Token"], token_) ||
                     std::string_view(request[http::field::origin]) !=
                         fmt::format("http://{}", host)) {
      return refuse(http::status::forbidden, "Open the address that 'tacit review' printed.");
    }
    const std::scoped_lock lock(mutex_);
    try {
      return is_get ? respond(http::status::ok, "text/html",
                              print_page(page_folder_, session_.model(/*is_served=*/true)))
                    : respond(http::status::ok, "application/json",
                              json_text(
                                  act(request.target(), json::parse(request.body()).as_object())));
    } catch (const Error& error) {
      return refuse(http::status::conflict, error.what());
    } catch (const std::exception&) {
      return refuse(http::status::bad_request, "The request is not valid.");
    }
  }

  json::object act(std::string_view target, const json::object& body) {
    if (target == "/save") {
      return session_.save(body.at("steps").as_array());
    }
    const std::string id(body.at("id").as_string());
    if (target == "/details") {
      return session_.details(id);
    }
    if (target != "/try") {
      throw std::invalid_argument("no such action");
    }
    return session_.check_line(id, body.at("text").as_string());
  }

  Session& session_;
  std::filesystem::path page_folder_;
  std::string token_ = new_token();
  std::mutex mutex_;
};

} // namespace

void serve(Session& session, const std::filesystem::path& page_folder, uint16_t port,
           const std::function<void(const std::string&)>& announce) {
  Server server(session, page_folder);
  boost::asio::io_context context;
  std::optional<Tcp::acceptor> acceptor;
  try {
    acceptor.emplace(context, Tcp::endpoint(boost::asio::ip::address_v4::loopback(), port));
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on port {}: {}", port, error.code().message());
  }
  announce(fmt::format("http://127.0.0.1:{}/?token={}", acceptor->local_endpoint().port(),
                       server.token()));
  while (true) {
    boost::system::error_code error;
    Tcp::socket socket = acceptor->accept(error);
    if (error) {
      std::this_thread::sleep_for(
          std::chrono::milliseconds(100)); // out of descriptors, most likely
    } else {
      // A browser opens connections that it may never use, so none can wait for another.
      std::thread(&Server::talk, &server, std::move(socket)).detach();
    }
  }
}

} // namespace tacit::review
