# `npm run package` reads this. docs/installing.md says which of these forms have been built.
extends: file:desktop/file-types.json
appId: app.kenaz.Kenaz
productName: Kenaz
icon: desktop/icon.png
directories:
  output: release
# Every package is bundled into dist/.
files:
  - dist/**
  - "!node_modules"
# The C compiler reads the runtime's headers, and cannot see into an archive.
asar: false
npmRebuild: false
electronLanguages: [en-US, en]
electronFuses:
  # Kenaz starts copies of its compiler so, and the command does where there is no Node.js.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true
linux:
  target: dir
  executableName: kenaz-app
  executableArgs: ["%F"]
  category: Development
  syncDesktopName: true
  extraFiles:
    - { from: desktop/kenaz, to: kenaz }
deb:
  recommends: [gcc, libc6-dev, pocl-opencl-icd | opencl-icd]
  fpm: [desktop/deb-kenaz=/usr/bin/kenaz]
appImage:
  # The default would turn Chromium's sandbox off.
  executableArgs: []
mac:
  target: dmg
  category: public.app-category.developer-tools
