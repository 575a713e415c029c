// ./dev's set-up.
#include "tests/support/process.h"

namespace fathom {
namespace {

// A machine with the basic tools and no package manager, and a release that is a local folder.
class FreshMachine : public testing::Test {
 protected:
  Finished Install() const {
    return Execute({"/bin/bash", "-euc", R"sh(
        cd "$1" && mkdir -p tools
        for tool in chmod cmp cp curl dirname mkdir mv rm uname; do ln -sf "$(type -P $tool)" tools/; done
        PATH=$PWD/tools FATHOM_MICROMAMBA_RELEASE=file://$PWD/release
        source "$2"
        use_environment "$PWD/environment.yml" "$PWD/env/build")sh",
                    "-", temp.path(), SourceFile("tools/dev/environment.sh")});
  }

  const TempDir temp;
  const fs::path packages = temp.Write("environment.yml", "one");
};

TEST_F(FreshMachine, FetchesMicromambaAndInstallsOnlyWhenTheFileChanges) {
  for (const std::string platform : {"64", "aarch64"}) {
    temp.Write("release/micromamba-linux-" + platform,
               "#!/bin/sh\nmkdir -p \"$6\"; echo \"$1 $2\" >> calls\n");
  }
  EXPECT_EQ(Install().code, 0);
  fs::remove_all(temp / "release");
  EXPECT_EQ(Install().code, 0);
  EXPECT_EQ(Must(ReadFile(temp / "calls")), "env create\n");
  temp.Write("environment.yml", "two");
  EXPECT_EQ(Install().code, 0);
  EXPECT_EQ(Must(ReadFile(temp / "calls")), "env create\nenv create\n");
}

TEST_F(FreshMachine, AFailedDownloadSaysWhatToDoAndLeavesNothing) {
  const Finished run = Install();
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.err, HasSubstr("Install it, mamba or conda"));
  EXPECT_TRUE(fs::is_empty(temp / "env"));
}

}  // namespace
}  // namespace fathom
