import { useState } from "react";
import { Logo } from "../app/logo.tsx";
import { Button } from "../ui/button.tsx";
import { WithCommands } from "../ui/with-commands.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { CopyCommand } from "../ui/copy-command.tsx";
import styles from "./signed-out.module.css";

interface SignedOutProps {
  title: string;
  reason?: string;
  onToken: (token: string) => void;
}

export function SignedOut({ title, reason, onToken }: SignedOutProps) {
  const [token, setToken] = useState("");
  return (
    <main className={styles.page}>
      <div className={styles.card}>
        <Logo size={36} />
        <h1>{title}</h1>
        {reason && (
          <p role="alert">
            <WithCommands text={reason} />
          </p>
        )}
        <p>On the machine where Hostler runs, this opens a browser that is signed in:</p>
        <CopyCommand command="hostler" />
        <p>For a phone or another machine, this prints a link and a QR code:</p>
        <CopyCommand command="hostler pair" />
        <Form
          onSubmit={() => {
            onToken(token.trim());
            setToken("");
          }}
        >
          <Field label="Or paste a token" hint="It is in the file named token in the host's data folder.">
            <span className={styles.row}>
              <input
                type="password"
                required
                pattern="\s*[!-~]+\s*"
                autoComplete="off"
                value={token}
                onChange={({ target }) => setToken(target.value)}
              />
              <Button type="submit">Sign in</Button>
            </span>
          </Field>
        </Form>
      </div>
    </main>
  );
}
