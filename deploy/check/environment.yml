# What checks the deployment files. `./dev deploy-check` installs it under .env/.
name: fathom-deploy
channels: [conda-forge, nodefaults]
dependencies:
  - docker-compose
  - etcd
  - jq
  - kubernetes-client
  - kubernetes-helm
  - kubernetes-server
  - prometheus
