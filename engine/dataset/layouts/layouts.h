// Declares a reader for each data set layout. A reader returns whether `folder` has its layout, and
// adds the pairs that it finds there to `dataset`.
#pragma once

#include "engine/dataset/layouts/folder.h"
#include "engine/dataset/layouts/matching.h"

namespace fathom {

inline constexpr std::string_view kNyuFile = "nyu_depth_v2_labeled.mat";

using LayoutReader = absl::StatusOr<bool>(const Folder& folder, const DatasetOptions& options,
                                          Dataset& dataset);

LayoutReader ReadPairsCsv;
LayoutReader ReadArkitScenes;
LayoutReader ReadKittiDrive;
LayoutReader ReadMake3d;
LayoutReader ReadNerfstudio;
LayoutReader ReadNyu;
LayoutReader ReadNyuOfBts;
LayoutReader ReadRealSense;
LayoutReader ReadRecord3d;
LayoutReader ReadRosBags;
LayoutReader ReadStrayScanner;
LayoutReader ReadTum;
// Reads parallel folders, which pair color/1.jpg with depth/1.png, for example.
LayoutReader ReadParallelFolders;
// Reads pairs within one folder, such as 1.color.jpg and 1.depth.png.
LayoutReader ReadPairedFiles;

}  // namespace fathom
