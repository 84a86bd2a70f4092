#pragma once

struct Wide {
  Wide() = default;
  Wide(const Wide& other) {
    for (int i = 0; i < 10; ++i) values[i] = other.values[i];
  }
  int values[10] = {};
};

// Fills 64 bytes, of which these are number `index`.
__aicore__ void Store(GM_ADDR to, int index, int value);
