import { startTurn, userMessage } from "hostler/client";
import { Play } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useAgents } from "../host/channel.ts";
import { useClient } from "../host/connection.ts";
import { newSession } from "../new-session/launch.ts";
import { paths } from "../paths.ts";
import { Button } from "../ui/button.tsx";
import { useAction } from "../ui/use-action.ts";
import styles from "./agents.module.css";

const DEMO = "demo";

export function DemoCard() {
  const client = useClient();
  const isOffered = useAgents().some(({ provider }) => provider === DEMO);
  const [run, isStarting] = useAction(async () => {
    const message = userMessage("Delegate a greeting to another session", { terms: { allowDelegation: true } });
    const { session, chat } = await newSession(client, { provider: DEMO });
    await startTurn(client, chat, message);
    navigate(paths.session(session));
  });
  if (!isOffered) return null;
  return (
    <section className={styles.demo}>
      <div>
        <h2>See one agent hand work to another</h2>
        <p>The demo agent is scripted. It needs no account, and changes no files.</p>
      </div>
      <Button variant="primary" icon={Play} pending={isStarting} onClick={() => run()}>
        Run the demo
      </Button>
    </section>
  );
}
