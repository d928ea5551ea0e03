import { Button } from "@/ui/Button";
import { CopyBlock } from "@/ui/Copy";
import { closeDialog, Dialog, openDialog } from "@/ui/Dialog";

interface Props {
  title: string;
  description: string;
  secret: string;
  what: string;
}

/** Shows a link or token that the server gives only once. */
export function showSecret({ title, description, secret, what }: Props) {
  openDialog(
    <Dialog title={title} description={description}>
      <CopyBlock text={secret} what={what} />
      <div className="flex justify-end">
        <Button look="primary" onClick={closeDialog}>
          Done
        </Button>
      </div>
    </Dialog>,
  );
}
