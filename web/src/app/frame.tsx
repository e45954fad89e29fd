import { Route, Switch } from "wouter";
import { SessionPage } from "../session/session-page.tsx";
import { ComparePage } from "../session/compare-page.tsx";
import { OpenTarget } from "../session/open-target.tsx";
import styles from "./frame.module.css";

export function Frame() {
  return (
    <div className={styles.frame}>
      <main className={styles.main}>
        <Switch>
          <Route path="/s/:id/:tab?" component={SessionPage} />
          <Route path="/compare" component={ComparePage} />
          <Route path="/open" component={OpenTarget} />
        </Switch>
      </main>
    </div>
  );
}
