-- Says only which messages hold a word. The words are made in Go, and so is the check of their order.
CREATE VIRTUAL TABLE search USING fts5 (words, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
INSERT INTO search (search, rank) VALUES ('automerge', 16);
INSERT INTO search (search, rank) VALUES ('crisismerge', 32);

CREATE TABLE hours (
  hour  INTEGER PRIMARY KEY, -- Since 1970.
  first INTEGER NOT NULL,
  last  INTEGER NOT NULL
) STRICT;

-- Has a row while the index may still hold the words of messages that were taken out in bulk.
CREATE TABLE search_unmerged (since_position INTEGER NOT NULL) STRICT;
