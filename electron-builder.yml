appId: app.kenaz
productName: Kenaz
directories:
  output: release
# Every package is bundled into dist/.
files:
  - dist/**
  - "!node_modules"
# The C compiler reads the runtime's headers, and cannot see into an archive.
asar: false
npmRebuild: false
linux:
  target: dir
  executableName: kenaz-app
  category: Development
