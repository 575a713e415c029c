// TLS, tokens, probes and settings from the environment.
#include <absl/strings/match.h>

#include "tests/server/calls.h"

namespace fathom {
namespace {

class Access : public testing::Test {
 protected:
  Access() {
    for (const std::string name : {"first", "second", "client"}) {
      MustExecute({"/usr/bin/env", "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                   "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=" + name, "-addext",
                   "subjectAltName=IP:127.0.0.1,DNS:depth.test", "-keyout", Key(name), "-out",
                   Certificate(name)});
    }
    Use("first");
  }

  std::string Key(const std::string& name) const { return temp / (name + ".key"); }
  std::string Certificate(const std::string& name) const { return temp / (name + ".crt"); }

  void Use(const std::string& name) const {
    temp.Write("server.key", Must(ReadFile(Key(name))));
    temp.Write("server.crt", Must(ReadFile(Certificate(name))));
  }

  std::vector<std::string> WithTls(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--tls-cert", Certificate("server"), "--tls-key", Key("server")});
    return flags;
  }

  Finished Call(const std::string& address, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"fathom", "estimate", RoomPhoto(), "--out", temp / "out",
                                 "--format", "npy", "--server", address});
    return Execute(flags);
  }

  const TempDir temp;
};

TEST_F(Access, TlsVerifiesTheServerAndFollowsARotation) {
  const ServerProcess server(Rooms("models"), WithTls());
  EXPECT_EQ(Call(server.address(), {"--tls-ca", Certificate("first")}).code, 0);
  EXPECT_EQ(
      Call(server.address(), {"--tls-ca", Certificate("first"), "--tls-name", "depth.test"}).code,
      0);
  EXPECT_EQ(
      Call(server.address(), {"--tls-ca", Certificate("first"), "--tls-name", "other.test"}).code,
      1);
  EXPECT_EQ(Call(server.address(), {"--tls-ca", Certificate("second")}).code, 1);
  EXPECT_EQ(Call(server.address(), {"--tls"}).code, 1);
  EXPECT_EQ(Call(server.address()).code, 1);
  Use("second");
  EXPECT_TRUE(Eventually(
      [&] { return Call(server.address(), {"--tls-ca", Certificate("second")}).code == 0; }));
  EXPECT_EQ(Call(server.address(), {"--tls-ca", Certificate("first")}).code, 1);
}

TEST_F(Access, MutualTlsAndATokenLeaveProbesWorking) {
  const std::string tokens = temp.Write("tokens", "s3cret");
  const ServerProcess server(
      temp / "models", WithTls({"--tls-client-ca", Certificate("client"), "--token-file", tokens,
                                "--probes", "127.0.0.1:0"}));
  const std::string probes = server.Logged("Probes on ");
  const auto health = [&] { return Execute({"fathom", "health", "--server", probes}); };
  EXPECT_THAT(health().err, HasSubstr("alive, but not ready"));
  temp.Copy(Rooms("models"), "models");
  EXPECT_TRUE(Eventually([&] { return health().code == 0; }));
  EXPECT_THAT(Outcome(Client::Connect(probes).Estimate(Request())), HasSubstr("UNIMPLEMENTED"));

  const auto as = [&](const std::string& name) {
    return Call(server.address(), {"--tls-ca", Certificate("first"), "--token-file", tokens,
                                   "--tls-cert", Certificate(name), "--tls-key", Key(name)});
  };
  EXPECT_EQ(as("client").code, 0);
  EXPECT_EQ(as("second").code, 1);
  EXPECT_EQ(Call(server.address(), {"--tls-ca", Certificate("first"), "--token-file", tokens}).code,
            1);
}

TEST_F(Access, TokensRotateAndNeverReachALog) {
  const ServerProcess server(
      Rooms("models"),
      {"--token-file", temp.Write("tokens", "\xef\xbb\xbfs3cret-a \r\n\r\ns3cret-b\r\n")});
  const auto with = [&](const std::string& token) {
    return Call(server.address(), {"--token-file", temp.Write("mine", token)});
  };
  EXPECT_EQ(with("s3cret-a\n").code, 0);
  EXPECT_EQ(with("s3cret-b").code, 0);
  EXPECT_THAT(with("s3cret").err, AllOf(HasSubstr("not valid"), Not(HasSubstr("s3cret"))));
  EXPECT_EQ(Outcome(Client::Connect(server.address()).Estimate(Request())),
            "UNAUTHENTICATED: the server needs a bearer token");
  temp.Write("tokens", "s3cret with spaces");
  EXPECT_TRUE(Eventually(
      [&] { return absl::StrContains(server.ErrorsSoFar(), "Keeping the old tokens"); }));
  EXPECT_EQ(with("s3cret-a").code, 0);
  temp.Write("tokens", "s3cret-b");
  EXPECT_TRUE(Eventually([&] { return with("s3cret-a").code == 1; }));
  EXPECT_THAT(server.ErrorsSoFar(), Not(HasSubstr("s3cret")));
  // Refused before any connection is made.
  EXPECT_THAT(Call("nowhere.invalid:1", {"--token-file", temp / "mine"}).err,
              HasSubstr("in the clear"));
}

TEST_F(Access, UnusableFilesStopTheServerAtOnce) {
  const auto errors = [](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"fathom-server", "--models", Rooms("models"), "--listen",
                                 "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
    return Execute(flags).err;
  };
  EXPECT_THAT(errors({"--tls-cert", Certificate("first"), "--tls-key", Key("second")}),
              HasSubstr("not the certificate's key"));
  EXPECT_THAT(errors({"--tls-cert", Key("first"), "--tls-key", Key("first")}),
              HasSubstr("not a PEM certificate"));
  EXPECT_THAT(errors({"--tls-client-ca", Certificate("client")}), HasSubstr("requires --tls-cert"));
  EXPECT_THAT(errors({"--token-file", temp.Write("tokens", "\n")}), HasSubstr("holds no token"));
  EXPECT_THAT(errors({"--token-file", ""}), HasSubstr("empty"));
}

TEST(Environment, SetsFlagsThatAreNotGivenAndIsCheckedAsTheyAre) {
  const Setting models("FATHOM_MODELS", Rooms("models"));
  const Setting threads("FATHOM_THREADS", "3");
  EXPECT_EQ(ServerProcess("").Metric("fathom_workers"), 3);
  const ServerProcess server("", {"--threads=5"});
  EXPECT_EQ(server.Metric("fathom_workers"), 5);
  const Setting address("FATHOM_CLIENT_SERVER", server.address());
  const Setting json("FATHOM_CLIENT_JSON", "true");
  EXPECT_EQ(MustExecute({"fathom", "info"}).JsonLines().at(0)["model_version"], 1);
  MustExecute({"fathom", "info", "--models", Rooms("models")});
  for (const auto& [name, value] :
       {std::pair("FATHOM_THREADS", "many"), {"FATHOM_TOKEN_FILE", ""}}) {
    const Setting bad(name, value);
    EXPECT_EQ(
        Execute({"fathom-server", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"}).code, 2);
  }
}

}  // namespace
}  // namespace fathom
