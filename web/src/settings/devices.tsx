import { type Device, formatAge, type Pairing } from "hostler/client";
import { Monitor, QrCode, Smartphone } from "lucide-react";
import { useState } from "react";
import { useClient } from "../host/connection.ts";
import { useNotification } from "../host/notification.ts";
import { useRequest } from "../host/request.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Item, Items, Note, Section } from "../ui/section.tsx";
import { ErrorState } from "../ui/states.tsx";
import { formatTime } from "../ui/time.ts";
import { useAction } from "../ui/use-action.ts";
import { PairingDialog } from "./pairing-dialog.tsx";

export function Devices() {
  const client = useClient();
  const { data, error, reload } = useRequest("x-hostler/devices", {});
  const [pairing, setPairing] = useState<Pairing>();
  const [revoking, setRevoking] = useState<Device>();
  const [pair, isPairing] = useAction(async () => setPairing(await client.request("x-hostler/pair")));
  useNotification("x-hostler/hostChanged", reload);

  const pairButton = (
    <Button size="sm" icon={QrCode} pending={isPairing} onClick={() => pair()}>
      Pair a phone
    </Button>
  );
  return (
    <Section title="Signed-in devices" action={pairButton}>
      {error && <ErrorState error={error} onRetry={reload} />}
      {data?.devices.length === 0 && <Note>No browser has signed in with a link.</Note>}
      {!!data?.devices.length && (
        <Items>
          {data.devices.map((device) => (
            <DeviceItem key={device.id} device={device} onRevoke={() => setRevoking(device)} />
          ))}
        </Items>
      )}
      {pairing && <PairingDialog pairing={pairing} onRenew={pair} onClose={() => setPairing(undefined)} />}
      {revoking && (
        <ConfirmDialog
          danger
          title={`Revoke “${revoking.name}”?`}
          action="Revoke"
          onConfirm={() => client.request("x-hostler/devices", { revoke: [revoking.id] })}
          onClose={() => setRevoking(undefined)}
        >
          <p>It is signed out at once, even if it is this browser. Sign-in links that are still unused stop working.</p>
        </ConfirmDialog>
      )}
    </Section>
  );
}

function DeviceItem({ device, onRevoke }: { device: Device; onRevoke: () => void }) {
  const { name, local, pairedAt, lastUsedAt } = device;
  const revoke = (
    <Button size="sm" variant="danger" onClick={onRevoke}>
      Revoke
    </Button>
  );
  return (
    <Item label={name} icon={local ? <Monitor /> : <Smartphone />} actions={revoke}>
      Signed in {formatTime(pairedAt)} · last used {formatAge(lastUsedAt)}
    </Item>
  );
}
