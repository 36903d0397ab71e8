import { isKeyRefused, type Me, messageOf, Refusal, request } from "./api.js";
import { setFailures } from "./failures.js";
import { forgetAllKept } from "./kept.js";
import { key } from "./key.js";

/** Who the visitor is. `changes` fires `change` when any of it does. */
export const session = {
  /** Raised with each new key, so that nothing that one caller was shown is left for the next. */
  number: 0,
  /** Why a key that the visitor had, or followed a link with, is not in use. */
  problem: undefined as string | undefined,
  changes: new EventTarget(),
};

/** The console's other tabs. A new one borrows their key, which so never has to be put on disk. */
const tabs = new BroadcastChannel(`proto-session:${location.pathname}`);
type TabNews = { isWanted?: true; held?: string; signedOut?: string };
const tell = (news: TabNews) => tabs.postMessage(news);

const offersWithinMs = 50;
const offers = new Set<string>();
let refused: string | undefined;

tabs.onmessage = ({ data: { isWanted, held, signedOut } }: MessageEvent<TabNews>) => {
  if (isWanted && key.get()) tell({ held: key.get() });
  if (signedOut && signedOut === key.get()) leave();
  if (held && held !== refused && offers.add(held).size === 1) setTimeout(borrow, offersWithinMs);
};

/** Of tabs that hold different keys, it is not known which was meant. */
function borrow(): void {
  const [only, other] = offers;
  offers.clear();
  if (only && !other && !key.get()) change(only);
}

export function askTabsForKey(): void {
  if (!key.get()) tell({ isWanted: true });
}

const unknownKey = (message: string) => new Refusal({ code: "unauthenticated", message });

/** Tries a key, which takes the place of the one that is held only if the gateway knows it. */
export async function signIn(given: string): Promise<void> {
  if (/[^ -~]/.test(given))
    throw unknownKey("This is not a key: it has a character that no key has. Copy it again.");
  const { id, gateway } = await request<Me>("/me", { key: given });
  if (id === "anonymous" && !gateway.needsKey)
    throw unknownKey(
      "This gateway has no keys. It takes only the token that proto serve printed when it last started.",
    );
  change(given);
  tell({ held: given });
}

/** As `signIn`, for a link's token. There is no form to try again in, so an outage does not lose it. */
export async function signInByLink(token: string): Promise<void> {
  await signIn(token).catch((error) => {
    if (isKeyRefused(error)) setProblem(messageOf(error));
    else change(key.get() ?? token);
  });
}

export function signOut(): void {
  tell({ signedOut: key.get() });
  leave();
}

/** The gateway no longer takes the key. Drafts stay, for when its holder is back. */
export function loseKey(problem: string): void {
  refused = key.get();
  change(undefined, problem);
  askTabsForKey();
}

export function setProblem(problem: string | undefined): void {
  session.problem = problem;
  session.changes.dispatchEvent(new Event("change"));
}

function leave(): void {
  forgetAllKept();
  setFailures([]);
  change(undefined);
}

function change(next: string | undefined, problem?: string): void {
  if (next) key.set(next);
  else key.forget();
  session.number++;
  setProblem(problem);
}
