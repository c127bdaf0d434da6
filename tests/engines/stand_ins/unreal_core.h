// The containers and the maths that the exported component uses of Unreal.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unistd.h>
#include <vector>

using int32 = int;
using uint8 = std::uint8_t;
using uint32 = std::uint32_t;
using TCHAR = char;
constexpr int32 INDEX_NONE = -1;
constexpr int32 MAX_int32 = 2147483647;
constexpr double MAX_dbl = 1.7e308;

template <class T> struct TArray : std::vector<T> {
    using std::vector<T>::vector;
    TArray(const T* first, int32 count) : std::vector<T>(first, first + count) {}
    int32 Num() const { return static_cast<int32>(this->size()); }
    void Add(T item) { this->push_back(item); }
    void Empty() { this->clear(); }
    T& Last() { return this->back(); }
    void AddUnique(T item) { if (!Contains(item)) Add(item); }
    template <class... From> void Emplace(From... from) { this->emplace_back(from...); }
    void SetNumZeroed(int32 count) { this->resize(count); }
    T& operator[](int32 index) { return this->at(index); }
    const T& operator[](int32 index) const { return this->at(index); }
    T* GetData() { return this->data(); }
    bool Contains(const T& item) const { return Find(item) != INDEX_NONE; }
    int32 Find(const T& item) const {
        const auto at = std::find(this->begin(), this->end(), item);
        return at == this->end() ? INDEX_NONE : static_cast<int32>(at - this->begin());
    }
};

template <class T> struct TArrayView {
    T* first = nullptr;
    int32 count = 0;
    TArrayView() = default;
    TArrayView(const TArray<std::remove_const_t<T>>& items) : first(items.data()), count(items.Num()) {}
    int32 Num() const { return count; }
    T* GetData() const { return first; }
    T& operator[](int32 index) const { return index >= 0 && index < count ? first[index] : throw std::out_of_range("TArrayView"); }
};

template <class T> T&& MoveTemp(T& from) { return std::move(from); }

template <class K, class V> struct TMap {
    struct Pair { K Key; V Value; };
    std::vector<Pair> pairs;

    auto begin() { return pairs.begin(); }
    auto end() { return pairs.end(); }
    auto begin() const { return pairs.begin(); }
    auto end() const { return pairs.end(); }
    V FindRef(const K& key) const { return Find(key) ? *Find(key) : V(); }
    void Add(const K& key, const V& value) { FindOrAdd(key) = value; }
    V& FindOrAdd(const K& key) {
        if (!Find(key)) pairs.push_back({key, V()});
        return const_cast<V&>(*Find(key));
    }
    const V* Find(const K& key) const {
        for (const Pair& own : pairs) if (own.Key == key) return &own.Value;
        return nullptr;
    }
};

template <class K, class V> struct TMultiMap : std::multimap<K, V> {
    int32 Num() const { return static_cast<int32>(this->size()); }
    void Add(K key, V value) { this->emplace(key, value); }
    void MultiFind(K key, TArray<V>& found) const {
        for (auto at = this->lower_bound(key); at != this->upper_bound(key); ++at) found.Add(at->second);
    }
};

template <class T> struct TOptional : std::optional<T> {
    using std::optional<T>::optional;
    bool IsSet() const { return this->has_value(); }
    T Get(T otherwise) const { return this->value_or(otherwise); }
};

template <class T> struct TUniquePtr : std::unique_ptr<T> {
    using std::unique_ptr<T>::unique_ptr;
    T* Get() const { return this->get(); }
    void Reset() { this->reset(); }
};
template <class T, class... From> TUniquePtr<T> MakeUnique(From&... from) { return TUniquePtr<T>(new T(from...)); }

struct FChar {
    static bool IsAlnum(TCHAR letter) { return std::isalnum(letter); }
    static TCHAR ToLower(TCHAR letter) { return std::tolower(letter); }
};

struct FString {
    std::string text;
    FString(const std::string& text = "") : text(text) {}
    FString(const TCHAR* text) : text(text) {}
    const TCHAR* operator*() const { return text.c_str(); }
    bool operator==(const FString& other) const { return strcasecmp(**this, *other) == 0; }
    auto begin() const { return text.begin(); }
    auto end() const { return text.end(); }
    int32 Len() const { return static_cast<int32>(text.size()); }
    bool IsEmpty() const { return text.empty(); }
    bool Contains(const FString& part) const { return text.find(part.text) != std::string::npos; }
    void AppendChar(TCHAR letter) { text += letter; }
    bool Equals(const FString& other) const { return text == other.text; }
    template <class... Values> static FString Printf(const TCHAR* format, Values... values) {
        char printed[1024];
        std::snprintf(printed, sizeof printed, format, values...);
        return printed;
    }
};

// A poor hash, so that names share one.
struct FCrc { static uint32 StrCrc32(const TCHAR* text) { return static_cast<uint32>(std::strlen(text)); } };
struct FMemory {
    static void Memcpy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
    static int32 Memcmp(const void* first, const void* second, size_t bytes) { return std::memcmp(first, second, bytes); }
};

enum { NAME_Gzip };

struct FCompression {
    static bool UncompressMemory(int, void* to, int32 size, const void* from, int32 packed_size) {
        const auto file = std::filesystem::temp_directory_path() / ("kiln_table_" + std::to_string(getpid()));
        std::ofstream(file, std::ios::binary).write(static_cast<const char*>(from), packed_size);
        FILE* gzip = popen(("gzip -dc < '" + file.string() + "'").c_str(), "r");
        const bool is_whole = std::fread(to, size, 1, gzip) == 1;
        const bool is_sound = pclose(gzip) == 0;
        std::filesystem::remove(file);
        return is_whole && is_sound;
    }
};

struct FBase64 {
    static bool Decode(const FString& from, TArray<uint8>& bytes) {
        const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        uint32 bits = 0;
        int count = 0;
        for (const char digit : from.text.substr(0, from.text.find('='))) {
            bits = bits << 6 | digits.find(digit);
            if ((count += 6) >= 8) bytes.Add(bits >> (count -= 8));
        }
        return true;
    }
};

struct FVector2f { float X, Y; };
struct FVector3f { float X, Y, Z; };

struct FVector {
    double X, Y, Z;
    FVector() = default;
    FVector(double x, double y, double z) : X(x), Y(y), Z(z) {}
    explicit FVector(double each) : X(each), Y(each), Z(each) {}
    explicit FVector(FVector3f other) : X(other.X), Y(other.Y), Z(other.Z) {}
    FVector operator+(FVector other) const { return {X + other.X, Y + other.Y, Z + other.Z}; }
    FVector operator-(FVector other) const { return *this + other * -1; }
    FVector operator*(double scale) const { return {X * scale, Y * scale, Z * scale}; }
    FVector operator*(FVector other) const { return {X * other.X, Y * other.Y, Z * other.Z}; }
    bool operator!=(FVector other) const { return X != other.X || Y != other.Y || Z != other.Z; }
    static double DotProduct(FVector a, FVector b) { return a.X * b.X + a.Y * b.Y + a.Z * b.Z; }
    static FVector CrossProduct(FVector a, FVector b) { return {a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X}; }
    double Size() const { return std::sqrt(DotProduct(*this, *this)); }
    FVector GetSafeNormal() const { return *this * (1 / Size()); }
    double GetMin() const { return std::min({X, Y, Z}); }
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
    template <class T> static T Max3(T a, T b, T c) { return std::max({a, b, c}); }
    template <class T> static T Clamp(T value, T low, T high) { return value < low ? low : value < high ? value : high; }
    static double FloorToDouble(double value) { return std::floor(value); }
    static double PointDistToSegment(FVector point, FVector from, FVector to) {
        const FVector way = to - from;
        return (from + way * Clamp(FVector::DotProduct(point - from, way) / std::max(FVector::DotProduct(way, way), 1e-12), 0.0, 1.0) - point).Size();
    }
    static double Sin(double value) { return std::sin(value); }
    static double Sqrt(double value) { return std::sqrt(value); }
    static double Exp(double value) { return std::exp(value); }
    static double Loge(double value) { return std::log(value); }
};

struct FQuat {
    FVector axis;
    double w;
    FQuat(double x, double y, double z, double w) : axis(x, y, z), w(w) {}
    FVector turned(FVector point, double way) const {
        return point + FVector::CrossProduct(axis, FVector::CrossProduct(axis, point) + point * (way * w)) * 2;
    }
    FQuat operator*(const FQuat& first) const {
        const FVector both = first.axis * w + axis * first.w + FVector::CrossProduct(axis, first.axis);
        return {both.X, both.Y, both.Z, w * first.w - FVector::DotProduct(axis, first.axis)};
    }
    static const FQuat Identity;
};
inline const FQuat FQuat::Identity(0, 0, 0, 1);

struct EAxis { enum Type { X, Y, Z }; };

struct FTransform {
    FQuat rotation;
    FVector place;
    double scale = 1;
    FTransform(FQuat rotation = {0, 0, 0, 1}, FVector place = {0, 0, 0}) : rotation(rotation), place(place) {}
    FVector TransformPosition(FVector point) const { return rotation.turned(point * scale, 1) + place; }
    FVector TransformVector(FVector way) const { return rotation.turned(way * scale, 1); }
    FVector GetScaledAxis(EAxis::Type axis) const { return TransformVector({double(axis == EAxis::X), double(axis == EAxis::Y), double(axis == EAxis::Z)}); }
    FVector InverseTransformVector(FVector way) const { return rotation.turned(way, -1) * (1 / scale); }
    FVector InverseTransformPosition(FVector point) const { return InverseTransformVector(point - place); }
    double GetDeterminant() const { return scale * scale * scale; }
    FTransform operator*(const FTransform& parent) const {
        FTransform both(parent.rotation * rotation, parent.TransformPosition(place));
        both.scale = scale * parent.scale;
        return both;
    }
    FVector GetLocation() const { return place; }
    FTransform Inverse() const {
        FTransform back({-rotation.axis.X, -rotation.axis.Y, -rotation.axis.Z, rotation.w}, InverseTransformPosition({0, 0, 0}));
        back.scale = 1 / scale;
        return back;
    }
    FTransform GetRelativeTransform(const FTransform& parent) const { return *this * parent.Inverse(); }
    static const FTransform Identity;
};
inline const FTransform FTransform::Identity;

enum EForceInit { ForceInit };

struct FBox {
    FVector Min, Max;
    FBox(FVector least, FVector greatest) : Min(least), Max(greatest) {}
    explicit FBox(EForceInit) : Min(1e300), Max(-1e300) {}
    void operator+=(const FBox& other) { *this = {Min.ComponentMin(other.Min), Max.ComponentMax(other.Max)}; }
    FVector GetCenter() const { return (Min + Max) * 0.5; }
    FBox TransformBy(const FTransform& transform) const {
        FBox moved(ForceInit);
        for (int bits = 0; bits < 8; ++bits) {
            const FVector corner = transform.TransformPosition({(bits & 1 ? Max : Min).X, (bits & 2 ? Max : Min).Y, (bits & 4 ? Max : Min).Z});
            moved += {corner, corner};
        }
        return moved;
    }
};
