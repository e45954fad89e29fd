#!/usr/bin/env node
// CommonJS, by the package.json beside it, which spares every command the start of Node's ES module loader.
require("node:module").enableCompileCache?.();
require("../dist/cli.cjs");
