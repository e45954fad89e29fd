// Times a message between hosts, and then has many hosts run many chats for one another.
import { numberOptions, withBuild } from "../scripts/long-run.ts";
import { BenchFleet } from "./fleet/bench-fleet.ts";
import { runChats } from "./fleet/chats.ts";
import { timeMessages } from "./fleet/messages.ts";

const size = numberOptions({ messages: 100, hosts: 20, chats: 1000 });
await withBuild(async () => {
  console.log(size);
  console.table(await BenchFleet.use(2, (fleet) => timeMessages(fleet, size.messages)));
  console.log(await BenchFleet.use(size.hosts, (fleet) => runChats(fleet, size.chats)));
});
