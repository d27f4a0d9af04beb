import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

final class PlaceTest {
    @Test
    void givesTheAmount() throws Exception {
        assertEquals(42, new Orders().place());
    }
}
