import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./button";
import { complain } from "./toast";

export interface Action {
  name: string;
  icon: LucideIcon;
  run: () => unknown;
}

export const perform = (action: Action) => void Promise.resolve(action.run()).catch(complain);

interface Props {
  label: string;
  actions: (Action | false | undefined)[];
  trigger?: ReactNode;
}

export function Menu({ label, actions, trigger }: Props) {
  const offered = actions.filter((action) => !!action);
  if (offered.length === 0) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger ?? <Button icon={Ellipsis} label={label} />}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className="floating min-w-48 p-1">
          {offered.map((action) => (
            <DropdownMenu.Item key={action.name} className="option" onSelect={() => perform(action)}>
              <action.icon className="text-muted" />
              {action.name}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
