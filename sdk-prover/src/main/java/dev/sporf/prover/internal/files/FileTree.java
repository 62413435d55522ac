package dev.sporf.prover.internal.files;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.tree.MerkleTree;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The static files at one moment. Immutable, so every epoch until the next change shares it. */
public final class FileTree {
    public static final FileTree EMPTY = new FileTree(List.of());

    private final MerkleTree tree = new MerkleTree();
    private final Map<ByteBuffer, Integer> indexByLeaf = new HashMap<>();
    private final Map<String, StaticFile> byUrlPath = new HashMap<>();
    private final TreeHead head;

    FileTree(Collection<StaticFile> files) {
        for (StaticFile file : files) {
            indexByLeaf.put(ByteBuffer.wrap(file.leaf()), tree.append(file.leaf()));
            byUrlPath.put(file.urlPath(), file);
        }
        head = TreeHead.of(tree);
    }

    public TreeHead head() {
        return head;
    }

    /**
     * The leaf of a finished response, if the tree has it. It is computed from the bytes that were really sent, so a
     * file that has changed simply has no leaf here.
     */
    public @Nullable Id leafOf(Exchange exchange, byte[] bodyDigest) {
        if (fileFor(exchange) == null) {
            return null;
        }
        byte[] leaf = exchange.fileLeaf(bodyDigest);
        return indexByLeaf.containsKey(ByteBuffer.wrap(leaf)) ? Id.of(leaf) : null;
    }

    /** The leaf that a response of this length will have if it is the file that it seems to be. */
    public @Nullable Id expectedLeafOf(Exchange exchange, long length) {
        StaticFile file = fileFor(exchange);
        return file != null && file.version().size() == length && file.looksUnchanged() ? Id.of(file.leaf()) : null;
    }

    /** The proof of a leaf under an epoch that holds this tree. */
    public Answer prove(Id leaf, Epoch epoch) {
        Integer index = indexByLeaf.get(ByteBuffer.wrap(leaf.bytes()));
        return index == null ? Answer.Unproved.UNKNOWN : new Answer.Inclusion(epoch, index, tree.inclusionProof(index));
    }

    public boolean has(String urlPath) {
        return byUrlPath.containsKey(urlPath);
    }

    @Nullable
    StaticFile at(String urlPath) {
        return byUrlPath.get(urlPath);
    }

    private @Nullable StaticFile fileFor(Exchange exchange) {
        StaticFile file = at(exchange.path());
        boolean fits = file != null
                && file.origin().equals(exchange.origin())
                && exchange.status() == 200
                && exchange.method().equals("GET")
                && file.contentType().equals(exchange.fields());
        return fits ? file : null;
    }
}
