// A host that does nothing but supervise one Node program, and repeats what that prints.
import pino from "pino";
import { Supervisor } from "../../../../src/agents/process/supervisor.ts";

const [stateFolder, ...nodeArgs] = process.argv.slice(2);
const supervisor = new Supervisor({ stateFolder, log: pino({ enabled: false }) });
supervisor.spawn(process.execPath, nodeArgs, { cwd: process.cwd(), env: {} }).child.stdout.pipe(process.stdout);
