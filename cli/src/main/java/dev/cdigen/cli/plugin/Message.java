package dev.cdigen.cli.plugin;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.cdigen.internal.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** An immutable protobuf message, by field number. The few that the plugin needs are not worth generated classes. */
record Message(ByteString bytes) {
    static final Message EMPTY = new Message(ByteString.EMPTY);

    // Protobuf writes a map as a repeated message with these two fields.
    private static final int ENTRY_KEY = 1;
    private static final int ENTRY_VALUE = 2;

    private interface Field {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    private interface Value<T> {
        T readFrom(CodedInputStream in) throws IOException;
    }

    Message with(int field, long number) {
        return with(out -> out.writeInt64(field, number));
    }

    Message with(int field, String text) {
        return with(out -> out.writeString(field, text));
    }

    Message with(int field, Message message) {
        return with(out -> out.writeBytes(field, message.bytes));
    }

    Message with(int field, List<Message> repeated) {
        Message longer = this;
        for (Message message : repeated) {
            longer = longer.with(field, message);
        }
        return longer;
    }

    Message withTexts(int field, List<String> repeated) {
        return with(field, Lists.map(repeated, text -> new Message(ByteString.copyFromUtf8(text))));
    }

    Message withEntry(int mapField, String key, String value) {
        return with(mapField, EMPTY.with(ENTRY_KEY, key).with(ENTRY_VALUE, value));
    }

    private Message with(Field field) {
        try (ByteString.Output added = ByteString.newOutput()) {
            CodedOutputStream out = CodedOutputStream.newInstance(added, 0);
            field.writeTo(out);
            out.flush();
            return new Message(bytes.concat(added.toByteString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Message> messages(int field) {
        return values(field, in -> new Message(in.readBytes()));
    }

    /** Returns an {@code int32}, which is 0 if it is absent. */
    int number(int field) {
        return values(field, CodedInputStream::readInt32).stream().findFirst().orElse(0);
    }

    private <T> List<T> values(int field, Value<T> value) {
        List<T> found = new ArrayList<>();
        CodedInputStream in = bytes.newCodedInput();
        try {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                if (WireFormat.getTagFieldNumber(tag) == field) {
                    found.add(value.readFrom(in));
                } else {
                    in.skipField(tag);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    /** Returns a map's value for {@code key}, which is empty if it is absent. */
    String entry(int mapField, String key) {
        return messages(mapField).stream()
                .filter(entry -> entry.text(ENTRY_KEY).equals(key))
                .map(entry -> entry.text(ENTRY_VALUE))
                .findFirst()
                .orElse("");
    }

    List<String> texts(int field) {
        return Lists.map(messages(field), text -> text.bytes.toStringUtf8());
    }

    /** Returns a single text, which is empty if it is absent. */
    String text(int field) {
        return String.join("", texts(field));
    }
}
