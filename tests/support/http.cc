#include "tests/support/http.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>

#include "tests/support/support.h"

namespace fathom {
namespace {

sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

std::string Receive(int connection, int flags) {
  std::string bytes(1 << 20, '\0');
  bytes.resize(std::max<ssize_t>(recv(connection, bytes.data(), bytes.size(), flags), 0));
  return bytes;
}

}  // namespace

int ConnectTo(int port) {
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address = Loopback(port);
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0)
    return connection;
  close(connection);
  return -1;
}

std::string HttpGet(int port, const std::string& path) {
  const int connection = ConnectTo(port);
  if (connection < 0) return "";
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  send(connection, request.data(), request.size(), MSG_NOSIGNAL);
  std::string reply = Receive(connection, MSG_WAITALL);
  close(connection);
  return reply;
}

HttpServer::HttpServer(std::function<std::string(const std::string&)> reply)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    Must(SystemError("the test's server"));
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this, reply = std::move(reply)] {
    for (int connection = 0; (connection = accept(listener_, nullptr, nullptr)) >= 0;
         close(connection)) {
      const std::string answer = reply(Receive(connection, 0));
      send(connection, answer.data(), answer.size(), MSG_NOSIGNAL);
    }
  });
}

HttpServer::~HttpServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::string HttpServer::Ok(const std::string& body) {
  return absl::StrCat("HTTP/1.0 200 OK\r\nContent-Length: ", body.size(), "\r\n\r\n", body);
}

}  // namespace fathom
