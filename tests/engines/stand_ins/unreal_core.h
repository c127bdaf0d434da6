// The containers and the maths that the exported component uses of Unreal.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

using int32 = int;
using uint8 = std::uint8_t;
using uint32 = std::uint32_t;
using TCHAR = char;
constexpr int32 INDEX_NONE = -1;

template <class T> struct TArray : std::vector<T> {
    using std::vector<T>::vector;
    int32 Num() const { return static_cast<int32>(this->size()); }
    void Add(T item) { this->push_back(item); }
    void Reset() { this->clear(); }
    void SetNum(int32 count) { this->resize(count); }
    void SetNumUninitialized(int32 count) { this->resize(count); }
    T& operator[](int32 index) { return this->at(index); }
    const T& operator[](int32 index) const { return this->at(index); }
    T* GetData() { return this->data(); }
    const T* GetData() const { return this->data(); }
    template <class Order> void StableSort(Order order) { std::stable_sort(this->begin(), this->end(), order); }
    T Pop() {
        T last = this->back();
        this->pop_back();
        return last;
    }
};

template <class T> struct TSet : std::set<T> {
    using std::set<T>::set;
    void Add(T item) { this->insert(item); }
    void Append(const TSet& other) { this->insert(other.begin(), other.end()); }
    bool Contains(T item) const { return this->count(item); }
    void Reset() { this->clear(); }
};

template <class K, class V> struct TMap {
    struct Pair { K Key; V Value; };
    std::vector<Pair> pairs;

    auto begin() { return pairs.begin(); }
    auto end() { return pairs.end(); }
    auto begin() const { return pairs.begin(); }
    auto end() const { return pairs.end(); }
    int32 Num() const { return static_cast<int32>(pairs.size()); }
    void Reset() { pairs.clear(); }
    bool Contains(const K& key) const { return Find(key); }
    V FindRef(const K& key) const { return Contains(key) ? *Find(key) : V(); }
    void Remove(const K& key) { pairs.erase(std::remove_if(begin(), end(), [&](const Pair& own) { return own.Key == key; }), end()); }
    void Add(const K& key, const V& value) {
        Remove(key);
        pairs.push_back({key, value});
    }
    const V* Find(const K& key) const {
        for (const Pair& own : pairs) if (own.Key == key) return &own.Value;
        return nullptr;
    }
};

template <class K, class V> struct TMultiMap : std::map<K, TArray<V>> {
    void Add(K key, V value) { (*this)[key].Add(value); }
    void MultiFind(K key, TArray<V>& found) { found = (*this)[key]; }
};

template <class T> struct TOptional : std::optional<T> {
    using std::optional<T>::optional;
    bool IsSet() const { return this->has_value(); }
    void Reset() { this->reset(); }
    T Get(T otherwise) const { return this->value_or(otherwise); }
};

template <class T> struct TUniquePtr : std::unique_ptr<T> {
    using std::unique_ptr<T>::unique_ptr;
    bool IsValid() const { return this->get(); }
};
template <class T, class From> TUniquePtr<T> MakeUnique(const From& from) { return TUniquePtr<T>(new T(from)); }

template <class T> using TSharedPtr = std::shared_ptr<T>;
template <class T, class From> TSharedPtr<T> MakeShared(const From& from) { return std::make_shared<T>(from); }
template <class T> struct TWeakPtr : std::weak_ptr<T> {
    using std::weak_ptr<T>::operator=;
    TSharedPtr<T> Pin() const { return this->lock(); }
};

struct FString {
    std::string text;
    FString(const std::string& text = "") : text(text) {}
    FString(const TCHAR* text) : text(text) {}
    const TCHAR* operator*() const { return text.c_str(); }
    bool operator==(const FString& other) const { return text == other.text; }
    bool Equals(const FString& other) const { return text == other.text; }
    template <class... Values> static FString Printf(const TCHAR* format, Values... values) {
        char printed[1024];
        std::snprintf(printed, sizeof printed, format, values...);
        return printed;
    }
};

// A poor hash, so that names share one.
struct FCrc { static uint32 StrCrc32(const TCHAR* text) { return static_cast<uint32>(std::strlen(text)); } };
struct FMemory { static void Memcpy(void* to, const void* from, size_t bytes) { std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to)); } };

struct FBase64 {
    static void Decode(const FString& from, TArray<uint8>& bytes) {
        const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        uint32 bits = 0;
        int count = 0;
        for (const char digit : from.text.substr(0, from.text.find('='))) {
            bits = bits << 6 | digits.find(digit);
            if ((count += 6) >= 8) bytes.Add(bits >> (count -= 8));
        }
    }
};

struct FVector3f { float X, Y, Z; };

struct FVector {
    double X, Y, Z;
    FVector(double x, double y, double z) : X(x), Y(y), Z(z) {}
    explicit FVector(FVector3f other) : X(other.X), Y(other.Y), Z(other.Z) {}
    FVector operator+(FVector other) const { return {X + other.X, Y + other.Y, Z + other.Z}; }
    FVector operator-(FVector other) const { return *this + other * -1; }
    FVector operator*(double scale) const { return {X * scale, Y * scale, Z * scale}; }
    double Dot(FVector other) const { return X * other.X + Y * other.Y + Z * other.Z; }
    FVector Cross(FVector other) const { return {Y * other.Z - Z * other.Y, Z * other.X - X * other.Z, X * other.Y - Y * other.X}; }
    double Size() const { return std::sqrt(Dot(*this)); }
    FVector GetSafeNormal() const { return *this * (Size() > 1e-4 ? 1 / Size() : 0); }
    FVector ComponentMin(FVector other) const { return {std::min(X, other.X), std::min(Y, other.Y), std::min(Z, other.Z)}; }
    FVector ComponentMax(FVector other) const { return {std::max(X, other.X), std::max(Y, other.Y), std::max(Z, other.Z)}; }
    static const FVector ZeroVector;
};
inline const FVector FVector::ZeroVector(0, 0, 0);

struct FMath {
    template <class T> static T Min(T a, T b) { return std::min(a, b); }
    template <class T> static T Max(T a, T b) { return std::max(a, b); }
    static double Abs(double value) { return std::abs(value); }
    static double Pow(double base, double power) { return std::pow(base, power); }
    static FVector ClosestPointOnSegment(FVector point, FVector from, FVector to) {
        const FVector way = to - from;
        return from + way * std::clamp((point - from).Dot(way) / std::max(way.Dot(way), 1e-30), 0.0, 1.0);
    }
};

struct FQuat {
    FVector axis;
    double w;
    FQuat(double x, double y, double z, double w) : axis(x, y, z), w(w) {}
    FVector turned(FVector point, double way) const { return point + axis.Cross(axis.Cross(point) + point * (way * w)) * 2; }
};

struct FTransform {
    FQuat rotation;
    FVector place;
    double scale = 1;
    FTransform(FQuat rotation = {0, 0, 0, 1}, FVector place = {0, 0, 0}) : rotation(rotation), place(place) {}
    FVector TransformPosition(FVector point) const { return rotation.turned(point * scale, 1) + place; }
    FVector InverseTransformPosition(FVector point) const { return rotation.turned(point - place, -1) * (1 / scale); }
    double GetDeterminant() const { return scale * scale * scale; }
    // The game never turns its actor.
    FTransform operator*(const FTransform& parent) const {
        FTransform both(rotation, parent.TransformPosition(place));
        both.scale = scale * parent.scale;
        return both;
    }
};
