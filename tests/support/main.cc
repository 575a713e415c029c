#include <gmock/gmock.h>

#include "common/run.h"

int main(int argc, char** argv) {
  fathom::PrepareProcess();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
