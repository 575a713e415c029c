# What builds the conda package. `./dev package` installs it under .env/.
name: fathom-package
channels: [conda-forge, nodefaults]
dependencies:
  - rattler-build
