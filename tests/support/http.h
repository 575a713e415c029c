// Plain HTTP on loopback.
#pragma once

#include <functional>
#include <string>
#include <thread>

namespace fathom {

// A connected socket, or -1.
int ConnectTo(int port);

// The whole reply, with its headers; empty if nothing listens.
std::string HttpGet(int port, const std::string& path);

// Answers each request with what `reply` makes of its first line and headers.
class HttpServer {
 public:
  explicit HttpServer(std::function<std::string(const std::string&)> reply);
  ~HttpServer();

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

  static std::string Ok(const std::string& body);

 private:
  int listener_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace fathom
