// Clusters an index for approximate nearest-neighbour search.
#pragma once

#include <span>

#include "common/progress.h"
#include "engine/stages/retrieve/index.h"

namespace fathom {

// Returns the square root of `entries`, so that scanning the centroids costs as much as scanning
// one cluster.
int ClusterCount(int entries);

Signature MeanSignature(const Index& index, std::span<const int32_t> entries);

// Runs k-means under the index's weighted correlation, and sets the centroids, members and
// sketches.
void Cluster(Index& index, int clusters, const Workers& workers);

// Recomputes the centroids and sketches after one descriptor has changed. No entry changes cluster.
void RefreshCentroids(Index& index, int descriptor);

// Sets the hubness correction of each entry. The index must already be clustered.
void SetHubness(Index& index, const Workers& workers);

}  // namespace fathom
