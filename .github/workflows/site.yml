# Publishes the site on GitHub Pages. It runs only when started by hand, from the Actions tab.
# Before the first run, set Settings > Pages > Source to "GitHub Actions".
name: Publish the site
on:
  workflow_dispatch:
    inputs:
      solutions:
        description: Fill in the exercises, for every visitor to see
        type: boolean
        default: false
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install --prefer-binary .
      - run: course export _site ${{ inputs.solutions && '--solutions' || '' }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _site
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
