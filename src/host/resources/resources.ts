import type { Feature } from "../feature.ts";
import type { Host } from "../host.ts";

export class Resources implements Feature {
  constructor(_host: Host) {}

  async close(): Promise<void> {}
}
