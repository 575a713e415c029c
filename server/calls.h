// Each call lives from its arrival until gRPC has finished with it, and then deletes itself.
#pragma once

#include "fathom/v1/depth.grpc.pb.h"
#include "server/resources.h"

namespace fathom {

using StreamReactor = grpc::ServerBidiReactor<v1::StreamDepthRequest, v1::StreamDepthResponse>;

grpc::ServerUnaryReactor* StartUnaryCall(Resources& resources, grpc::CallbackServerContext& context,
                                         const v1::EstimateDepthRequest& request,
                                         v1::EstimateDepthResponse& reply);

StreamReactor* StartStreamCall(Resources& resources, grpc::CallbackServerContext& context);

}  // namespace fathom
