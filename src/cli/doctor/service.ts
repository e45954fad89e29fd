import type { HostOptions } from "../connection.ts";
import { restartAdvice } from "../host-version.ts";
import { launchesThisCopy } from "../service/launcher.ts";
import type { ServiceManager } from "../service/manager.ts";
import { type Finding, ok, warning } from "./finding.ts";

export function checkService({ file }: ServiceManager, folder: string, options: HostOptions): Finding {
  if (launchesThisCopy(folder)) return ok("service", file);
  const found = "It names another Node or Hostler than this command's, as after an upgrade. A restart mends that.";
  return warning("service", `${found} ${restartAdvice(options)}`);
}
