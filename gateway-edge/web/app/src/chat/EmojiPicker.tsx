import { useState } from "react";
import { isTouch } from "@/lib/keys";
import { matching } from "@/lib/text";

const offered =
  `👍 thumbs up yes|❤️ heart love|😂 laughing joy|🎉 party tada|👀 eyes looking|✅ check done|🙏 thanks please|🚀 rocket ship
🔥 fire|💯 hundred|👏 clap|🙌 raised hands|💪 strong|🤝 handshake deal|👋 wave hello|👌 ok
😀 smile|😅 sweat relief|😍 heart eyes|😎 cool|🤔 thinking|😮 surprised wow|😢 sad cry|😬 grimace
🤯 mind blown|🥳 celebrate|🤷 shrug|🤦 facepalm|👎 thumbs down no|❌ cross no|⚠️ warning|❓ question
💡 idea bulb|📌 pin|📝 note memo|🐛 bug|🔧 wrench fix|⏳ waiting hourglass|☕ coffee|🤖 robot agent`
    .split(/[|\n]/)
    .map((entry) => ({ emoji: entry.slice(0, entry.indexOf(" ")), name: entry.slice(entry.indexOf(" ") + 1) }));

const graphemes = new Intl.Segmenter();

/** The usual reactions by name, and any other emoji that is typed or pasted. */
export function EmojiPicker({ onPick }: { onPick: (emoji: string) => void }) {
  const [typed, setTyped] = useState("");
  const own = [...graphemes.segment(typed)].find(({ segment }) =>
    /\p{Extended_Pictographic}|\p{RI}/u.test(segment),
  )?.segment;
  const shown = own ? [{ emoji: own, name: own }] : matching(offered, typed, ({ name }) => name);
  return (
    <form
      className="flex w-72 flex-col gap-2 pointer-coarse:flex-col-reverse"
      onSubmit={(event) => {
        event.preventDefault();
        if (shown[0]) onPick(shown[0].emoji);
      }}
    >
      <input
        aria-label="Find a reaction"
        placeholder="Search, or type any emoji"
        tabIndex={isTouch() ? -1 : 0}
        className="input"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="grid h-45 grid-cols-8 content-start">
        {shown.map(({ emoji, name }) => (
          <button
            key={emoji}
            type="button"
            aria-label={name}
            onClick={() => onPick(emoji)}
            className="size-9 rounded-lg text-xl hover:bg-hover"
          >
            {emoji}
          </button>
        ))}
        {shown.length === 0 && <p className="col-span-full py-6 text-center text-muted">No reaction has that name.</p>}
      </div>
    </form>
  );
}
