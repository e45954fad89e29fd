import { type Pairing, signInLink } from "hostler/client";
import { useMemo } from "react";
import { renderSVG } from "uqr";
import { Button } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { CopyCommand } from "../ui/copy-command.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { useNow } from "../ui/now.ts";
import { Note } from "../ui/section.tsx";
import styles from "./pairing.module.css";

const LOOPBACK = /^(127\.|\[::1\]$)|(^|\.)localhost$/;

interface PairingDialogProps {
  pairing: Pairing;
  onRenew: () => void;
  onClose: () => void;
}

export function PairingDialog({ pairing: { code, expiresAt, publicUrl, url }, onRenew, onClose }: PairingDialogProps) {
  const address = publicUrl ?? (LOOPBACK.test(location.hostname) ? undefined : location.origin);
  const minutesLeft = Math.round((Date.parse(expiresAt) - useNow(1000)) / 60_000);
  if (address === undefined) {
    return (
      <Dialog title="A phone cannot reach this host yet" onClose={onClose}>
        <p>It listens only on its own machine. Put a TLS proxy in front of it, such as:</p>
        <CopyCommand command={`tailscale serve --bg ${new URL(url).port}`} />
        <p>
          <WithCommands text="Then set `publicUrl` in `config.jsonc` to the proxy’s address, and pair again." />
        </p>
      </Dialog>
    );
  }
  return (
    <Dialog title="Pair a phone" onClose={onClose} actions={<Button onClick={onRenew}>Make a new code</Button>}>
      {minutesLeft > 0 ? (
        <>
          <Code link={signInLink(address, code)} />
          <Note>Scan it within {minutesLeft} min. It works once, and gives full control of your agents.</Note>
        </>
      ) : (
        <p role="alert">The code has expired.</p>
      )}
    </Dialog>
  );
}

function Code({ link }: { link: string }) {
  const image = useMemo(() => `data:image/svg+xml,${encodeURIComponent(renderSVG(link, { border: 3 }))}`, [link]);
  return (
    <>
      <img className={styles.code} src={image} alt="A QR code of the sign-in link" />
      <div className={styles.link}>
        <code>{link}</code>
        <CopyButton text={link} label="Copy the link" />
      </div>
    </>
  );
}
