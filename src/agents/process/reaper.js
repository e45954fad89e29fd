// Stands where the bundle has its reaper.js, so that a host run from source finds one too.
import { tsImport } from "tsx/esm/api";

await tsImport("./reaper.ts", import.meta.url);
