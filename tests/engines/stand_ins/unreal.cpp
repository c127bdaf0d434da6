// A game that calls the exported component. See hlsl_players.rs for what it reads and prints.

#include <iterator>
#include <sstream>

#include "KilnEffectComponent.h"
#include "KilnPartCollider.h"
#include "KilnPartsData.h"

using Numbers = std::vector<double>;

// The copy that the calls go to.
static UKilnEffectComponent* effect;
static UKilnEffectData data;
static UKilnPartsData parts;
static UMaterialInterface overlay;
static USkeletalMeshComponent* post;

static void print(const std::string& name, const Numbers& numbers) {
    std::printf("%s\t", name.c_str());
    for (const double number : numbers) std::printf("%.9g ", number);
    std::printf("\n");
}

static void answer(const char* kind, const Numbers& numbers) {
    static int count = 0;
    print(FString::Printf("answer %05d %s", count++, kind).text, numbers);
}

static Numbers entries(const TArray<FString>& names) {
    Numbers found;
    for (const FString& name : names) {
        found.push_back(parts.Names.Find(name));
    }
    return found;
}

static void add(Numbers& numbers, FVector point) {
    for (const double number : {point.X, point.Y, point.Z}) numbers.push_back(number);
}

static void answer_impact(FVector point, float strength, float radius, const FString& part) {
    Numbers numbers = entries({part});
    add(numbers, point);
    numbers.insert(numbers.end(), {strength, radius});
    answer("impact", numbers);
}

static Numbers survey(const std::string& call, const std::string& name) {
    Numbers numbers;
    if (call == "healths") {
        for (const FString& part : parts.Names) numbers.push_back(effect->GetHealth(part));
    } else if (call == "shape") {
        UKilnPartCollider* shape = effect->AddPartShape(name, effect->owner);
        UPrimitiveComponent::registered.pop_back();
        for (const FVector& point : shape->GetBodySetup()->AggGeom.ConvexElems[0].VertexData) add(numbers, shape->transform.TransformPosition(point));
    } else if (call == "colliders") {
        for (size_t part = 0; part < UPrimitiveComponent::registered.size(); ++part) {
            if (!UPrimitiveComponent::registered[part]->collides) continue;
            numbers.push_back(part);
            add(numbers, UPrimitiveComponent::registered[part]->transform.place);
        }
    }
    return numbers;
}

static void spawn() {
    effect = new UKilnEffectComponent();
    effect->OnPartsFell.Broadcast = [](const TArray<FString>& fallen) { answer("fell", entries(fallen)); };
    effect->OnImpact.Broadcast = answer_impact;
}

// The game's own model, which attaching_hlsl.rs describes.
static void add_post(bool has_own_shader, FVector place) {
    post = new USkeletalMeshComponent();
    post->transform.place = place;
    UStaticMesh& mesh = *(post->asset = new UStaticMesh());
    mesh.bounds = {{10, 0, 100}, {0, 0, 100}};
    mesh.skeleton.bones = {{"base", -1, {}}, {"Hand_R", 0, {FQuat::Identity, {0, 0, 100}}}};
    if (!has_own_shader) mesh.material.values = {{"BaseColorFactor", {0.25, 0.5, 0.75}}, {"RoughnessFactor", {0.75}}};
    FSkeletalMeshLODRenderData& lod = mesh.LODRenderData[0];
    lod.RenderSections = {{0, 2, {0, 1}}};
    for (uint32 vertex = 0; vertex < 6; ++vertex) {
        lod.StaticVertexBuffers.PositionVertexBuffer.points.Add({10 - vertex % 2 * 20.0f, 0, vertex / 2 * 100.0f});
        lod.MultiSizeIndexContainer.all.Add(vertex);
        lod.SkinWeightVertexBuffer.bones.Add(vertex / 3);
    }
}

// A second post above the first, and hidden.
static void add_hidden_prop() {
    USkeletalMeshComponent* model = post;
    add_post(false, {0, 0, 200});
    post->SetVisibility(false);
    post->AttachToComponent(model, FAttachmentTransformRules::KeepRelativeTransform);
    post = model;
}

// Whether it has its own material, and how many overlays.
static Numbers post_state() {
    const auto is_follower = [](USceneComponent* child) { return child->ComponentHasTag(FKilnCoat::FollowerTag()); };
    const double followers = std::count_if(post->children.begin(), post->children.end(), is_follower);
    return {double(post->GetMaterial(0) == &post->asset->material), (post->overlay != nullptr) + followers};
}

// That on the game's model, if there is one.
static UMaterialInstanceDynamic& shown_material() {
    UMaterialInterface* worn = !post ? nullptr : post->overlay ? post->overlay : post_state()[0] ? nullptr : post->given;
    return worn ? static_cast<UMaterialInstanceDynamic&>(*worn) : *effect->owner->mesh.CreateDynamicMaterialInstance(0);
}

static void add_coat(bool reshapes) {
    overlay = own_mesh.material;
    overlay.values["kiln_overlay"] = {1};
    data.Overlay = &overlay;
    if (reshapes) data.Redrawing = &own_mesh.material;
}

static void pass_frame(double seconds) {
    world.seconds += seconds;
    world.timers.tick(seconds);
    for (UActorComponent* copy : UActorComponent::all) {
        if (copy->ticks) copy->TickComponent(seconds, LEVELTICK_All, &copy->PrimaryComponentTick);
    }
}

// Takes a line that tells of what the import script has made, and gives whether it was one.
static bool import(const std::string& kind, const std::string& name, const std::string& rest, const Numbers& numbers) {
    if (kind == "default") own_mesh.material.values[name].assign(numbers.begin(), numbers.end());
    else if (kind == "margin") data.Margin = numbers[0], own_mesh.user_data = &data;
    else if (kind == "extent") own_mesh.bounds.BoxExtent = FVector(numbers[0]);
    else if (kind == "part") (data.Parts = &parts)->Names.Add(name);
    else if (kind == "table") data.Tables.Add(name, rest);
    else if (kind == "clock") data.Clocks.Add(name);
    else if (kind == "event_list") data.EventLists.Add(name);
    else if (kind == "event") data.Events.Add(name);
    else if (kind == "trails") data.bTrails = numbers[0] > 0;
    else if (kind == "watched") data.Watched.Add(name.c_str());
    else if (kind == "role") data.Roles.Add(name.c_str(), rest.c_str());
    else if (kind == "game_value") data.GameValues.Add({name, rest.c_str() + 2, int32(numbers[0])});
    else if (kind == "written") data.WrittenTextures.Add({name.c_str(), int32(numbers[0]), int32(numbers[1]), int32(numbers[2])});
    else if (kind == "attaching") data.Refusal = name, data.bAttachesByPlacing = numbers[0], data.bFollowsSkin = numbers[1];
    else if (kind == "coat") add_coat(numbers[0]);
    else if (kind == "followed_bone") data.FollowedBones.Add(name.c_str(), rest);
    else if (kind == "rig_bone") data.RigBones.Add(name), own_mesh.skeleton.bones.Add({name.c_str(), -1, {}});
    else if (kind == "clip") data.Clip = new UAnimSequence();
    else return false;
    return true;
}

static void make(const std::string& call, const std::string& name, const Numbers& numbers) {
    UMeshComponent& mesh = effect->owner->mesh;
    const auto vector = [&](int first = 0) { return FVector{numbers[first], numbers[first + 1], numbers[first + 2]}; };
    if (call == "spawn") spawn();
    else if (call == "choose") effect = static_cast<UKilnEffectComponent*>(UActorComponent::all.at(numbers[0]));
    else if (call == "begin") effect->BeginPlay();
    else if (call == "wait") pass_frame(numbers[0]);
    else if (call == "advance") effect->Advance(numbers[0]);
    else if (call == "seek") effect->Seek(numbers[0]);
    else if (call == "play") effect->Play();
    else if (call == "pause") effect->Pause();
    else if (call == "number") effect->SetGameValueNumber(name, numbers[0]);
    else if (call == "number_for_all") effect->SetGameValueNumberForAll(name, numbers[0]);
    else if (call == "number_in_details") effect->GameNumbers.Add(name, numbers[0]);
    else if (call == "vector") effect->SetGameValueVector(name, vector());
    else if (call == "color") effect->SetGameValueColor(name, FLinearColor(vector()));
    else if (call == "impact") effect->AddImpact(vector(), numbers[3]);
    else if (call == "emit") effect->Emit(name, vector(), vector(3), numbers[6]);
    else if (call == "set") mesh.CreateDynamicMaterialInstance(0)->values.at(name).assign(numbers.begin(), numbers.end());
    else if (call == "wind") effect->SetWind(vector());
    else if (call == "blend") effect->SetBlend(numbers[0]);
    else if (call == "untimed") effect->SetPlayExportedHits(false);
    else if (call == "steps") effect->SetLavaSteps(numbers[0]);
    else if (call == "lava_rate") effect->SetLavaRate(numbers[0]);
    else if (call == "health") effect->SetHealth(name, numbers[0]);
    else if (call == "repair") effect->Repair();
    else if (call == "scale") mesh.transform.scale = numbers[0];
    else if (call == "turn") mesh.transform.rotation = {numbers[0], numbers[1], numbers[2], numbers[3]};
    else if (call == "stand") mesh.transform.place = vector(), mesh.TransformUpdated.Broadcast(&mesh);
    else if (call == "hide_falls") effect->bShowFalls = false;
    else if (call == "post") add_post(!name.empty(), vector());
    else if (call == "bend") post->pose[1] = {{-std::sqrt(0.5), 0, 0, std::sqrt(0.5)}, {0, 0, 100}};
    else if (call == "attach") effect->Attach(post);
    else if (call == "detach") effect->Detach();
    else if (call == "destroy") effect->EndPlay(EEndPlayReason::Destroyed);
    else if (call == "place") mesh.AttachToComponent(post, {});
    else if (call == "hidden_prop") add_hidden_prop();
    else if (call == "post_bounds") answer("post_bounds", {post->BoundsScale});
    else if (call == "post_state") answer("post_state", post_state());
    else if (call == "shows") answer("shows", {double(mesh.is_visible)});
    else if (call == "clip_time") answer("clip_time", {Cast<USkeletalMeshComponent>(&mesh)->position});
    else if (call == "expect_errors") are_errors_expected = true;
    else if (call == "lose_data") own_mesh.user_data = nullptr;
    else if (call == "hit") answer("hit", {double(effect->Hit(vector(), vector(3), numbers[6]))});
    else if (call == "ground") answer("ground", {double(effect->GroundValue(vector()))});
    else if (call == "height") answer("height", {effect->SurfaceHeight(vector())});
    else if (call == "damage") answer("destroyed", entries(effect->Damage(vector(), numbers[3], numbers[4])));
    else if (call == "part_at") answer("part_at", entries({effect->PartAt(vector())}));
    else if (call == "healths" || call == "shape" || call == "colliders" || call == "look") answer(call.c_str(), survey(call, name));
    else throw std::invalid_argument(call);
}

int main(int, char** files) {
    std::ifstream calls(files[1]);
    std::string call, name, rest;
    while (std::getline(calls, call, '\t') && std::getline(calls, name, '\t') && std::getline(calls, rest)) {
        std::istringstream words(rest);
        const Numbers numbers(std::istream_iterator<double>(words), {});
        if (import(call, name, rest, numbers)) continue;
        if (!effect) spawn();
        make(call, name, numbers);
    }
    if (!effect) spawn();
    UMeshComponent& mesh = effect->owner->mesh;
    print("ticks", {double(effect->ticks)});
    print("has_own_material", {double(mesh.dynamic != nullptr)});
    print("extent", {own_mesh.bounds.BoxExtent.X * mesh.BoundsScale});
    print("seconds", {world.seconds});
    const UMaterialInstanceDynamic& material = shown_material();
    for (const auto& [parameter, numbers] : material.values) print(parameter, Numbers(numbers.begin(), numbers.end()));
    for (const auto& [parameter, texture] : material.textures) {
        Numbers words;
        for (const UTexture2D::Texel& texel : texture->uploaded) words.push_back(texel.R << 16 | texel.G << 8 | texel.B);
        const float* floats = reinterpret_cast<const float*>(texture->uploaded.data());
        print(parameter, texture->format == PF_R8G8B8A8 ? words : Numbers(floats, floats + words.size()));
    }
    print("lava_steps", {effect->GetLavaSteps()});
}
