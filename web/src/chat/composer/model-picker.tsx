import { type ChatState, EFFORT_KEY, type Message, type ModelInfo } from "hostler/client";
import { Gauge } from "lucide-react";
import { useAgents } from "../../host/channel.ts";
import { effortsOf } from "../../host/models.ts";
import { Menu } from "../../ui/menu.tsx";

type ModelChoice = NonNullable<Message["model"]>;

/** A chat stays on the model that a message last named. */
export function currentModel({ turns, activeTurn, queuedMessages }: ChatState): ModelChoice | undefined {
  const namesOne = ({ message }: { message: Message }) => message.model !== undefined;
  const queued = queuedMessages?.findLast(namesOne);
  return queued?.message.model ?? activeTurn?.message.model ?? turns.findLast(namesOne)?.message.model;
}

const choose = (model: ModelInfo, effort?: string): ModelChoice =>
  effort && effortsOf(model).includes(effort) ? { id: model.id, config: { [EFFORT_KEY]: effort } } : { id: model.id };

interface ModelPickerProps {
  provider: string;
  value?: ModelChoice;
  onChange: (choice: ModelChoice) => void;
}

export function ModelPicker({ provider, value, onChange }: ModelPickerProps) {
  const models = useAgents().find((agent) => agent.provider === provider)?.models ?? [];
  const model = models.find(({ id }) => id === value?.id);
  const effort = value?.config?.[EFFORT_KEY] as string | undefined;
  if (models.length === 0) return null;
  return (
    <>
      <Menu
        label="Model"
        size="sm"
        text={<span>{model?.name ?? value?.id ?? "Default model"}</span>}
        items={models.map((each) => ({
          label: each.name,
          description: each._meta?.modelGroupId as string | undefined,
          checked: each === model,
          onSelect: () => onChange(choose(each, effort)),
        }))}
      />
      {model && effortsOf(model).length > 0 && (
        <Menu
          label="Reasoning effort"
          size="sm"
          icon={Gauge}
          text={<span>{effort ?? "default"}</span>}
          items={[undefined, ...effortsOf(model)].map((each) => ({
            label: each ?? "default",
            checked: each === effort,
            onSelect: () => onChange(choose(model, each)),
          }))}
        />
      )}
    </>
  );
}
