#pragma once

#include <optional>

#include "server/core/service.h"
#include "server/http/messages.h"
#include "server/http/origins.h"

namespace fathom {

// Answers every request that needs no estimate, from its head alone.
class Routes {
 public:
  Routes(Service& service, Origins origins, std::function<bool()> ready);

  // Returns nothing for a request that should become an EstimateCall once its body has arrived.
  std::optional<HttpResponse> Answer(const HttpRequest& head) const;

  // Adds the headers that every response has.
  void Complete(const HttpRequest& head, HttpResponse& response) const;

 private:
  std::optional<HttpResponse> Get(const HttpRequest& head) const;
  HttpResponse DescribeModel(const HttpRequest& head) const;

  Service& service_;
  const Origins origins_;
  const std::function<bool()> ready_;
  const HttpResponse description_;
};

}  // namespace fathom
