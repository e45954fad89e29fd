// Streams 500 MB through a host with a 256 MB heap, restarts it and reads it all back.
import { numberOptions, withBuild } from "../scripts/long-run.ts";
import { Sandbox } from "../test/support/host/sandbox.ts";
import { longHistory } from "./load/long-history.ts";

const size = numberOptions({ items: 60_000, megabytes: 500, itemsPerTurn: 200, heapMegabytes: 256 });
const sandbox = new Sandbox();
try {
  console.log(size, await withBuild(() => longHistory(sandbox, size)));
} finally {
  sandbox.remove();
}
