import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Deadlines only turn a hang into a failure, so they are long enough for a busy machine.
const withHost = {
  globalSetup: "test/support/host/build.ts",
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 25 } },
};

export default defineConfig(({ mode }) => ({
  test: {
    provide: { isRecording: mode === "record" },
    // The tests mostly wait for other processes, so vitest's own need no core. Each worker holds several runtimes.
    maxWorkers: Math.min(availableParallelism(), 4),
    projects: [
      { test: { name: "unit", include: ["test/{unit,simulation}/**/*.test.ts"], testTimeout: withHost.testTimeout } },
      { test: { name: "fuzz", include: ["test/fuzz/**/*.test.ts"], testTimeout: withHost.testTimeout } },
      { test: { name: "host", include: ["test/host/**/*.test.ts"], ...withHost } },
      { test: { name: "fleet", include: ["test/fleet/**/*.test.ts"], ...withHost } },
      { test: { name: "conformance", include: ["test/conformance/**/*.test.ts"], ...withHost } },
      {
        test: {
          name: "web",
          include: ["test/web/**/*.test.ts"],
          ...withHost,
          globalSetup: [withHost.globalSetup, "test/support/web/set-up.ts"],
        },
      },
    ],
  },
}));
