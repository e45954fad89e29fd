import { resolve } from "node:path";
import { expect, test } from "vitest";
import { dataFolder, runtimesFolder } from "../../../src/config/folders.ts";

test("the data folder is the option, else the variable, else the platform's", () => {
  expect(dataFolder("here", { HOSTLER_DATA: "there" })).toBe(resolve("here"));
  expect(dataFolder(undefined, { HOSTLER_DATA: "there" })).toBe(resolve("there"));
  expect(dataFolder(undefined, { HOSTLER_DATA: "" })).toMatch(/[\\/]hostler([\\/]Data)?$/);
});

test("the runtimes folder is the variable, else in the platform's cache", () => {
  expect(runtimesFolder({ HOSTLER_RUNTIMES: "there" })).toBe(resolve("there"));
  expect(runtimesFolder({})).toMatch(/[\\/]hostler([\\/]Cache)?[\\/]runtimes$/);
});
