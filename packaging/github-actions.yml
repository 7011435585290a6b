# Copy this to .github/workflows/. It checks the models that fxport.yaml names, and annotates the lines at
# fault. The repository variable FXPORT_REPOSITORY says where fxport's source is, as OWNER/NAME.
name: models
on: [push, pull_request]

permissions:
  contents: read

jobs:
  fxport:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FXPORT_REPOSITORY }}
          path: .fxport
      - run: make -C .fxport -j4 setup all
      - run: .fxport/build/fxport check --format github
