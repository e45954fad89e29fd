import { useLayoutEffect } from "react";
import { ConnectionContext } from "../host/connection.ts";
import { pairing, TOKEN_KEY } from "../sign-in/pairing.ts";
import { SignedOut } from "../sign-in/signed-out.tsx";
import { useLink } from "../sign-in/use-link.ts";
import { ErrorState, Loading } from "../ui/states.tsx";
import { useStore } from "../ui/store.ts";
import { useStored } from "../ui/stored.ts";
import { useTheme } from "../ui/theme.ts";
import { Toasts } from "../ui/toast.tsx";
import { Frame } from "./frame.tsx";
import styles from "./frame.module.css";

const REFUSED = "The host does not accept this browser's token. It is wrong, or it has been revoked.";

export function App() {
  const [theme] = useTheme();
  useLayoutEffect(() => document.documentElement.setAttribute("data-theme", theme), [theme]);
  return (
    <>
      <Gate />
      <Toasts />
    </>
  );
}

function Gate() {
  const [token, setToken] = useStored<string | undefined>(TOKEN_KEY, undefined);
  const { isUnderWay, failure } = useStore(pairing);
  const link = useLink(token);
  const signIn = (typed: string) => {
    pairing.set({});
    setToken(typed);
  };

  if (link.state === "connected") {
    return (
      <ConnectionContext value={link.connection}>
        <Frame />
      </ConnectionContext>
    );
  }
  if (!isUnderWay && (!token || link.state === "refused")) {
    if (failure) return <SignedOut title="This link did not work" reason={failure} onToken={signIn} />;
    if (token) return <SignedOut title="You are signed out" reason={REFUSED} onToken={signIn} />;
    return <SignedOut title="Sign in to Hostler" onToken={signIn} />;
  }
  return (
    <main className={styles.frame}>
      {link.state === "unreachable" ? (
        <ErrorState title="Waiting for the host" error={link.error} />
      ) : (
        <Loading label="Connecting" />
      )}
    </main>
  );
}
