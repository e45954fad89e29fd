import { SquarePen } from "lucide-react";
import { Logo } from "../app/logo.tsx";
import { ImportOffer } from "../import/import-offer.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { AgentList } from "./agent-list.tsx";
import styles from "./agents.module.css";
import { DemoCard } from "./demo-card.tsx";

/** The first run: what the list of sessions shows until there is one. */
export function Welcome() {
  return (
    <Page title="Welcome" column>
      <div className={styles.hero}>
        <Logo size={44} />
        <h2>All your coding agents in one place</h2>
        <p>Hostler runs them, lets them hand work to one another, and tells you when one needs you.</p>
        <ButtonLink href="/new" icon={SquarePen}>
          Start a session
        </ButtonLink>
      </div>
      <DemoCard />
      <ImportOffer />
      <AgentList title="Your agents" />
    </Page>
  );
}
