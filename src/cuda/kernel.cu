// The one source of every device kernel. variant.rs appends a Variant, and an entry point that calls run<Variant>.
// It includes no header, so that NVRTC needs no toolkit, and it also compiles for the CPU under gpu/shim.
//
// A thread moves words. A word is up to 16 consecutive bytes of one unit, and holds one or more lanes.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;

#define INLINE __device__ __forceinline__

// As in launch.rs and nest.rs.
constexpr int THREADS = 256, WORDS_PER_THREAD = 4, MOST_LEVELS = 6, LOCKS = 1 << 14;

struct Divisor {
  u64 value, inverse;
};

// Item i lies at i * stride, or at places[i] * stride.
struct Level {
  Divisor count;
  i64 stride;
  const void *places;
};

// Runs of several lengths. The run that holds byte b is one of buckets[b >> shift] to buckets[(b >> shift) + 1].
struct Runs {
  const i64 *starts, *offsets, *buckets;
  u64 shift;
};

struct Arguments {
  char *data, *packed;
  // The index of each entry or group. Group g has the entries members[firsts[g]] to members[firsts[g + 1] - 1].
  const void *indices, *firsts, *members;
  u64 tasks;
  i64 extent, origin;
  Divisor unit_words, item_words;
  Runs runs;
  // The innermost is first.
  Level levels[MOST_LEVELS];
};

enum Direction { PACK, UNPACK, FETCH };
// Which units there are: one, consecutive ones, those of a list, or the distinct ones of a list with their entries.
enum Entries { SINGLE, CONSECUTIVE, LISTED, GROUPED };
// What protects a unit that several entries may name.
enum Guard { NONE, ATOMIC, LOCKED };

// Lanes and operations. `u` is from the data, and `p` from the packed array.

template <class T> struct Complex {
  T real, imaginary;
};
template <class V, class I> struct Pair {
  V value;
  I index;
};
struct ShortInt {
  i16 value, hole;
  i32 index;
};

// Narrow integers would be promoted to int, which may not overflow.
template <class T> struct Widened {
  typedef decltype(T() + 0u) Type;
};

#define OPERATION(name, result) \
  struct name { \
    template <class T> static INLINE void apply(T &u, T p) { u = (T)(result); } \
  };
struct Insert {
  template <class T> static INLINE void apply(T &u, T p) { u = p; }
};
OPERATION(Add, u + p)
OPERATION(Mult, (typename Widened<T>::Type)u * p)
OPERATION(Max, u < p ? p : u)
OPERATION(Min, u < p ? u : p)
OPERATION(LogicalAnd, u && p)
OPERATION(LogicalOr, u || p)
OPERATION(LogicalXor, !u != !p)
OPERATION(FortranAnd, p ? u : p)
OPERATION(FortranOr, u ? u : p)
OPERATION(FortranXor, u && p ? 0 : u | p)
OPERATION(BitwiseAnd, u & p)
OPERATION(BitwiseOr, u | p)
OPERATION(BitwiseXor, u ^ p)

template <bool MAX> struct Locate {
  template <class T> static INLINE void apply(T &u, T p) {
    const bool is_better = MAX ? u.value < p.value : p.value < u.value;
    if (is_better || (u.value == p.value && p.index < u.index)) u.index = p.index;
    if (is_better) u.value = p.value;
  }
};
typedef Locate<true> Maxloc;
typedef Locate<false> Minloc;

// C's product, in which an infinite factor or an overflow gives an infinity, where the formula alone gives two NaNs.
struct ComplexMult {
  template <class T> static INLINE bool is_infinite(T x) { return x == x && x - x != 0; }
  template <class T> static INLINE T signed_as(T x, bool magnitude) { return (T)copysign((f64)magnitude, (f64)x); }
  template <class T> static INLINE Complex<T> formula(Complex<T> a, Complex<T> b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }
  // The direction of an infinite number; of any other, the number with zeros for its NaNs.
  template <class T> static INLINE Complex<T> tamed(Complex<T> z) {
    if (is_infinite(z.real) || is_infinite(z.imaginary))
      return {signed_as(z.real, is_infinite(z.real)), signed_as(z.imaginary, is_infinite(z.imaginary))};
    return {z.real == z.real ? z.real : signed_as(z.real, false),
            z.imaginary == z.imaginary ? z.imaginary : signed_as(z.imaginary, false)};
  }
  template <class T> static INLINE void apply(Complex<T> &u, Complex<T> p) {
    const Complex<T> a = u;
    u = formula(a, p);
    if (u.real == u.real || u.imaginary == u.imaginary) return;
    const T suspects[] = {a.real,          a.imaginary,          p.real,               p.imaginary,
                          a.real * p.real, a.real * p.imaginary, a.imaginary * p.real, a.imaginary * p.imaginary};
    bool has_infinity = false;
    for (T suspect : suspects) has_infinity |= is_infinite(suspect);
    if (!has_infinity) return;
    const Complex<T> direction = formula(tamed(a), tamed(p));
    const T infinity = (T)__longlong_as_double(0x7ffLL << 52);
    u = {infinity * direction.real, infinity * direction.imaginary};
  }
};

// Words

template <int BYTES> struct Chunk;
template <> struct Chunk<1> {
  typedef u8 Type;
};
template <> struct Chunk<2> {
  typedef u16 Type;
};
template <> struct Chunk<4> {
  typedef u32 Type;
};
template <> struct Chunk<8> {
  typedef u64 Type;
};
template <> struct Chunk<16> {
  typedef ulonglong2 Type;
};

template <class A, class B> constexpr bool IS_SAME = false;
template <class A> constexpr bool IS_SAME<A, A> = true;

template <class V> struct Word {
  typedef typename Chunk<V::ALIGNMENT>::Type Piece;
  static constexpr bool HAS_HOLE = IS_SAME<typename V::Lane, ShortInt>;
  static constexpr int SPAN = HAS_HOLE ? sizeof(ShortInt) : V::WIDTH, PIECES = SPAN / V::ALIGNMENT;
  typename V::Lane lanes[V::LANES];

  static INLINE Word load(const char *from) {
    Piece pieces[PIECES];
    for (int i = 0; i < PIECES; i++) pieces[i] = ((const Piece *)from)[i];
    Word word;
    memcpy(&word, pieces, SPAN);
    return word;
  }

  INLINE void store(char *to) const {
    Piece pieces[PIECES];
    memcpy(pieces, this, SPAN);
    for (int i = 0; i < PIECES; i++)
      if (!HAS_HOLE || i * V::ALIGNMENT / 2 != 1) ((Piece *)to)[i] = pieces[i];
  }

  INLINE Word combined(const Word &incoming) const {
    Word result = *this;
    for (int i = 0; i < V::LANES; i++) V::Op::apply(result.lanes[i], incoming.lanes[i]);
    return result;
  }
};

// Addresses

// Replaces `number` by its quotient, and gives the remainder.
INLINE u64 divide(u64 &number, const Divisor &by) {
  const u64 whole = number;
  number /= by.value;
  return whole - number * by.value;
}

INLINE u32 divide(u32 &number, const Divisor &by) {
  const u32 whole = number;
  if (by.value > 1) number = (u32)__umul64hi(by.inverse, number);
  return whole - number * (u32)by.value;
}

INLINE i64 offset_in_runs(const Runs &runs, i64 byte) {
  i64 low = runs.buckets[byte >> runs.shift], high = runs.buckets[(byte >> runs.shift) + 1];
  while (low < high) {
    const i64 middle = (low + high + 1) / 2;
    if (runs.starts[middle] <= byte) low = middle;
    else high = middle - 1;
  }
  return runs.offsets[low] + byte - runs.starts[low];
}

// Where a word lies in its unit.
template <class V> INLINE i64 offset_in_unit(const Arguments &a, typename V::Position word) {
  const i64 byte = (i64)(V::LEVELS ? divide(word, a.item_words) : word) * V::WIDTH;
  i64 offset = a.origin + (V::HAS_RUNS ? offset_in_runs(a.runs, byte) : byte);
#pragma unroll
  for (int l = 0; l < V::LEVELS; l++) {
    const Level &level = a.levels[l];
    const auto item = l + 1 < V::LEVELS ? divide(word, level.count) : word;
    const bool is_listed = V::LISTED_LEVELS >> l & 1;
    offset += (is_listed ? (i64)((const typename V::Index *)level.places)[item] : (i64)item) * level.stride;
  }
  return offset;
}

template <class V> struct Place {
  typename V::Position entry, word;
  i64 offset;

  INLINE Place(const Arguments &a, typename V::Position entry, typename V::Position word)
      : entry(entry), word(word), offset(offset_in_unit<V>(a, word)) {}

  static INLINE Place of_task(const Arguments &a, typename V::Position task) {
    if (V::ENTRIES == SINGLE) return Place(a, 0, task);
    const auto word = divide(task, a.unit_words);
    return Place(a, task, word);
  }

  INLINE char *in_data(const Arguments &a) const {
    const i64 index = V::ENTRIES >= LISTED ? (i64)((const typename V::Index *)a.indices)[entry] : (i64)entry;
    return a.data + (index * a.extent + offset);
  }

  // A packed array either holds units as the data does, or is their stream.
  INLINE char *in_packed(const Arguments &a, i64 of_entry) const {
    return a.packed + (V::IS_MIRRORED ? of_entry * a.extent + offset : (of_entry * (i64)a.unit_words.value + (i64)word) * V::WIDTH);
  }
};

// Ways to run

template <class V> constexpr bool READS_DATA = V::DIRECTION != UNPACK || !IS_SAME<typename V::Op, Insert>;

// A thread has all its loads under way before its first store.
template <class V> INLINE void run_plain(const Arguments &a, u64 thread, u64 threads) {
  char *data[WORDS_PER_THREAD], *packed[WORDS_PER_THREAD];
  Word<V> old[WORDS_PER_THREAD] = {}, incoming[WORDS_PER_THREAD] = {};
#pragma unroll
  for (int i = 0; i < WORDS_PER_THREAD; i++) {
    if (thread + i * threads >= a.tasks) break;
    const auto place = Place<V>::of_task(a, (typename V::Position)(thread + i * threads));
    data[i] = place.in_data(a);
    packed[i] = place.in_packed(a, (i64)place.entry);
    if (READS_DATA<V>) old[i] = Word<V>::load(data[i]);
    if (V::DIRECTION != PACK) incoming[i] = Word<V>::load(packed[i]);
  }
#pragma unroll
  for (int i = 0; i < WORDS_PER_THREAD; i++) {
    if (thread + i * threads >= a.tasks) break;
    if (V::DIRECTION != PACK) old[i].combined(incoming[i]).store(data[i]);
    if (V::DIRECTION != UNPACK) old[i].store(packed[i]);
  }
}

// Applies the word at `packed` to a value of the data.
template <class V> INLINE void apply(Word<V> &value, char *packed) {
  const Word<V> old = value;
  value = old.combined(Word<V>::load(packed));
  if (V::DIRECTION == FETCH) old.store(packed);
}

// One thread takes all entries of an index, in their order, so the result is the host's.
template <class V> INLINE void run_group(const Arguments &a, typename V::Position task) {
  const auto place = Place<V>::of_task(a, task);
  const auto *firsts = (const typename V::Index *)a.firsts, *members = (const typename V::Index *)a.members;
  const i64 end = firsts[place.entry + 1];
  char *data = place.in_data(a);
  Word<V> value = {};
  if (READS_DATA<V>) value = Word<V>::load(data);
  for (i64 m = READS_DATA<V> ? firsts[place.entry] : end - 1; m < end; m++) apply(value, place.in_packed(a, members[m]));
  value.store(data);
}

// The word is one aligned lane of up to 8 bytes. Gives its old value.
template <class V> INLINE Word<V> update_atomically(char *data, const Word<V> &incoming) {
  typedef typename V::Lane Lane;
  // The GPU's own sum of floats flushes subnormal numbers to zero.
  if constexpr (IS_SAME<typename V::Op, Add> && sizeof(Lane) >= 4 && !IS_SAME<Lane, f32>) {
    return {{atomicAdd((Lane *)data, incoming.lanes[0])}};
  } else {
    typedef typename Chunk<(V::WIDTH < 4 ? 4 : V::WIDTH)>::Type Cell;
    typedef typename Chunk<V::WIDTH>::Type Bits;
    const int skipped = (int)((u64)data % sizeof(Cell)), shift = 8 * skipped;
    Cell *cell = (Cell *)(data - skipped), seen = *(volatile Cell *)cell;
    for (;;) {
      Bits before = (Bits)(seen >> shift), after;
      Word<V> old;
      memcpy(&old, &before, V::WIDTH);
      const Word<V> result = old.combined(incoming);
      memcpy(&after, &result, V::WIDTH);
      const Cell found = atomicCAS(cell, seen, seen ^ (Cell)(Bits)(before ^ after) << shift);
      if (found == seen) return old;
      seen = found;
    }
  }
}

template <class V> INLINE void run_atomic(const Arguments &a, typename V::Position task) {
  const auto place = Place<V>::of_task(a, task);
  char *data = place.in_data(a), *packed = place.in_packed(a, (i64)place.entry);
  const Word<V> incoming = Word<V>::load(packed);
  if (!READS_DATA<V>) return incoming.store(data);
  const Word<V> old = update_atomically(data, incoming);
  if (V::DIRECTION == FETCH) old.store(packed);
}

// One thread takes a whole entry, under a lock that its index chooses.
template <class V> INLINE void run_locked(const Arguments &a, typename V::Position entry, u32 *locks) {
  u32 *lock = &locks[(u64)((const typename V::Index *)a.indices)[entry] % LOCKS];
  while (atomicCAS(lock, 0u, 1u)) continue;
  __threadfence();
  for (typename V::Position word = 0; word < a.unit_words.value; word++) {
    const Place<V> place(a, entry, word);
    Word<V> value = Word<V>::load(place.in_data(a));
    apply(value, place.in_packed(a, (i64)entry));
    value.store(place.in_data(a));
  }
  __threadfence();
  atomicExch(lock, 0u);
}

template <class V> INLINE void run(const Arguments &a, u32 *locks) {
  const u64 thread = (u64)blockIdx.x * THREADS + threadIdx.x;
  const auto task = (typename V::Position)thread;
  if constexpr (V::GUARD == NONE && V::ENTRIES != GROUPED) run_plain<V>(a, thread, (u64)gridDim.x * THREADS);
  else if (thread >= a.tasks) return;
  else if constexpr (V::GUARD == ATOMIC) run_atomic<V>(a, task);
  else if constexpr (V::GUARD == LOCKED) run_locked<V>(a, task, locks);
  else run_group<V>(a, task);
}
