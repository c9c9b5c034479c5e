import { call, refused } from "@/api/call";
import { useAnswer, useRead } from "@/api/query";
import { RightsContext, type Rights } from "@/api/rights";
import { MeContext } from "@/api/team";
import type { Member, Position } from "@/api/types";
import { SignIn } from "@/auth/sign-in";
import { watchErasures } from "@/edit/erased";
import { follow } from "@/live/socket";
import { watchPresence } from "@/report/absence";
import { claimDrafts } from "@/store";
import { Pending } from "@/ui/status";
import { useEffect, useLayoutEffect, useState } from "react";
import { Shell } from "./shell";

/** Shows the sign-in form in place of any page, so that the address survives signing in. */
export function Session() {
  const session = useAnswer({ queryKey: ["session"], queryFn: readSession });
  if (session.data === null) return <SignIn />;
  if (!session.data)
    return (
      <main className="flex h-dvh">
        <Pending {...session} />
      </main>
    );
  return <SignedIn {...session.data} />;
}

async function readSession() {
  try {
    // The position comes first, so that the events after it cover any change to the rest.
    const position = await call("project.list", { limit: 1 });
    const [me, rights] = await Promise.all([call("member.me", {}), call("rights.get", {})]);
    claimDrafts(me.name);
    return { me, rights, position };
  } catch (error) {
    if (!refused(error, "unauthenticated")) throw error;
    claimDrafts(undefined);
    return null;
  }
}

function SignedIn({ me, rights, position }: { me: Member; rights: Rights; position: Position }) {
  const [start] = useState(position);
  useEffect(() => watchErasures(me.name, start), [me.name, start]);
  useEffect(() => follow(start), [start]);
  // Before any page's own effects, since the first page depends on it.
  useLayoutEffect(() => watchPresence(me.name), [me.name]);
  return (
    <MeContext value={useRead("member.me", {}).data ?? me}>
      <RightsContext value={useRead("rights.get", {}).data ?? rights}>
        <Shell />
      </RightsContext>
    </MeContext>
  );
}
