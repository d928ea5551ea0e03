import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { Button } from "@/ui/Button";
import { closeDialog, Dialog } from "@/ui/Dialog";
import { FilteredList } from "@/ui/FilteredList";
import { ListRow } from "@/ui/List";
import { Empty, Loaded } from "@/ui/states";
import { templatesQuery } from "./queries";

export default function TemplatePicker({ onPick }: { onPick: (text: string) => void }) {
  const { organizationId, isAdmin } = useWorkspace();
  const query = useQuery(templatesQuery(organizationId));

  function write() {
    closeDialog();
    navigate(paths.settings(organizationId, "templates"));
  }

  function pick(text: string) {
    closeDialog();
    onPick(text);
  }

  return (
    <Dialog title="Use a template">
      <Loaded query={query}>
        {(templates) =>
          templates.length === 0 ? (
            <Empty
              icon={FileText}
              title="There is no template yet"
              action={isAdmin && <Button onClick={write}>Write one</Button>}
            >
              Owners and Admins keep texts here that everyone can use.
            </Empty>
          ) : (
            <FilteredList label="Templates" items={templates}>
              {({ id, name, text }) => (
                <ListRow key={id} title={name} detail={text}>
                  <Button aria-label={`Use ${name}`} onClick={() => pick(text)}>
                    Use
                  </Button>
                </ListRow>
              )}
            </FilteredList>
          )
        }
      </Loaded>
    </Dialog>
  );
}
